#include "problem/columns.hpp"
#include "problem/operation.hpp"
#include "problem/text.hpp"
#include "shapes/foreign.hpp"
#include "shapes/formats.hpp"
#include "shapes/spelling.hpp"
#include "shapes/vendor_lines.hpp"

// What the records of rocBLAS, hipBLASLt and TunableOp mean.
namespace tw::formats {
namespace {

/// What rocblas-bench and hipblaslt-bench take for a size that is not given.
constexpr Index kDefaultBenchSize = 128;

class VendorCall {
 public:
  VendorCall(Source& source, Fields fields) : source_(source), fields_(std::move(fields)) {}

  std::optional<Record> record() {
    const std::optional<Routine> routine = routine_named(text("function", "gemm"));
    if (!routine) {
      source_.ignore(std::string(text("function")));
      return std::nullopt;
    }
    problem_.op = routine->op;
    if (!read_types(*routine)) return std::nullopt;
    for (const char* option : {"trans_a", "trans_b", "side", "uplo", "diag"}) {
      set_column(problem_, option, text(letters_and_digits(option)));
    }
    read_sizes();
    if (routine->batched && !routine->strided) use_tables(problem_);
    read_epilogue();
    return Record{problem_, count("callcount", 1)};
  }

 private:
  std::string_view text(std::string_view key, std::string_view otherwise = "") const {
    const auto found = fields_.find(key);
    return found != fields_.end() ? found->second : otherwise;
  }

  Index count(std::string_view key, Index otherwise) const {
    return fields_.contains(key) ? parse_count(text(key), key) : otherwise;
  }

  /// A flag on a command line has no value.
  bool is_on(std::string_view key) const {
    const std::string value = lowercase(text(key, "0"));
    return value != "0" && value != "false" && value != "none";
  }

  bool read_types(const Routine& routine) {
    const std::string_view precision =
        routine.precision.empty() ? text("precision", "f32_r") : routine.precision;
    std::string_view input = text("atype", precision);
    if (type_named(text("btype", input)) != type_named(input)) {
      source_.ignore(fmt::format("problems that mix {} and {}", input, text("btype")));
      return false;
    }
    if (type_named(input) == Type::f32 && type_named(text("computetype")) == Type::tf32) input = "tf32";
    return set_types(source_, problem_, input, text("dtype", text("ctype")));
  }

  void read_sizes() {
    problem_.n = count("n", kDefaultBenchSize);
    problem_.m = operation_of(problem_.op).has(Field::m) ? count("m", kDefaultBenchSize) : problem_.n;
    problem_.k = count("k", kDefaultBenchSize);
    problem_.batch = count("batchcount", 1);
    for (const Slot slot : kMatrixSlots) {
      const char letter = slot == Slot::d && !fields_.contains("ldd") ? 'c' : "abcd"[static_cast<int>(slot)];
      set_layout(problem_, slot, count(fmt::format("ld{}", letter), 0),
                 count(fmt::format("stride{}", letter), Layout::kDense));
    }
  }

  void read_epilogue() {
    const std::string activation = lowercase(text("activationtype", "none"));
    const bool fusable = can_fuse(problem_.op, problem_.type);
    if (fusable && (activation == "relu" || activation == "gelu")) {
      set_column(problem_, "activation", activation);
    } else if (activation != "none") {
      source_.ignore(fmt::format("the activation {}", activation));
    }
    problem_.bias = fusable && is_on("biasvector");
    if (!fusable && is_on("biasvector")) source_.ignore(fmt::format("the bias of {}", name(problem_.type)));
    if (is_on("rowwise") || is_on("scalealphavector")) source_.ignore("a scale for each row");
    if (is_on("gradient") || is_on("usee")) source_.ignore("gradient epilogues");
  }

  Source& source_;
  Fields fields_;
  Problem problem_;
};

}  // namespace

bool is_vendor_record(std::string_view line) {
  return line.starts_with("Validator,") || (!trimmed(line).starts_with('#') && vendor_fields(line));
}

void read_vendor_log(Source& source) {
  read_records(source, [&](std::string_view line) {
    std::optional<Fields> fields = vendor_fields(line);
    return fields ? VendorCall(source, std::move(*fields)).record() : std::nullopt;
  });
}

}  // namespace tw::formats
