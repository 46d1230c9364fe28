#pragma once

#include "cli/recording.hpp"
#include "tune/tuner.hpp"

// What `tune -- PROGRAM` adds for a program that calls clBLAS or CLBlast.
namespace tw::cli {

/// Times each winner beside the library that the program called, and stores both times for the drop-in. They
/// replace those in `results`. A problem that there was no time for is left with no vendor's time.
void race_opencl_libraries(const OpenclLibraries& libraries, std::vector<TuneResult>& results,
                           const TunerOptions& options);

}  // namespace tw::cli
