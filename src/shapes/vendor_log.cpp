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
  VendorCall(Source& source, VendorRecord record)
      : source_(source), fields_(std::move(record.fields)), layer_(record.layer) {}

  std::optional<Record> record() {
    const std::optional<Routine> routine = routine_named(text("function", "gemm"));
    if (!routine) {
      source_.ignore(std::string(text("function")));
      return std::nullopt;
    }
    problem_.op = routine->op;
    if (!read_types(*routine)) return std::nullopt;
    problem_.uplo = Uplo::upper;  // rocblas-bench's default
    for (const char* option : {"trans_a", "trans_b", "side", "uplo", "diag"}) {
      set_spelled_column(problem_, option, text(letters_and_digits(option)));
    }
    read_sizes(*routine);
    if ((routine->batched && !routine->strided) || is_on("batchmode")) use_tables(problem_);
    problem_.reads_c = !is_zero("beta") || !is_zero("betai");
    read_epilogue();
    return Record{problem_, count("callcount", 1), "", layer_};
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

  /// `0`, `-0.000000` or `(0, 0)`. A scalar in device memory is logged as its address or as NaN, so may be
  /// anything.
  bool is_zero(std::string_view key) const {
    return text(key).find_first_not_of("0.,()+-eE ") == std::string_view::npos;
  }

  /// 1 or `s` is one scale for the whole matrix.
  bool has_many_scales(std::string_view key) const {
    return parse_integer(text(key)).value_or(0) > 1 || text(key) == "v";
  }

  bool is_hipblaslt() const { return text("function") == "matmul"; }

  bool read_types(const Routine& routine) {
    const std::string_view precision =
        routine.precision.empty() ? text("precision", is_hipblaslt() ? "f16_r" : "f32_r") : routine.precision;
    std::string_view input = text("atype", precision);
    if (type_named(text("btype", input)) != type_named(input)) {
      source_.ignore(fmt::format("problems that mix {} and {}", input, text("btype")));
      return false;
    }
    const std::optional<Type> compute = type_named(text("computetype"));
    if (type_named(input) == Type::f32 && (compute == Type::tf32 || text("mathmode") == "1")) input = "tf32";
    // PyTorch logs complex matrices as real ones with a complex compute type.
    if (compute && is_complex(*compute) && !is_complex(type_named(input).value_or(*compute)))
      return set_types(source_, problem_, name(*compute), "");
    if (text("computetype").starts_with("f32_bf16") || text("computetype").starts_with("f32_f16"))
      source_.ignore(fmt::format("the compute type {}", text("computetype")));

    // The clients take every type that is not given from the precision.
    const bool takes_precision =
        (routine.mixed_types || is_hipblaslt()) &&
        is_output_of(type_named(input).value_or(Type::f32), type_named(precision).value_or(Type::none));
    return set_types(source_, problem_, input,
                     text("dtype", text("ctype", takes_precision ? precision : "")));
  }

  void read_sizes(const Routine& routine) {
    problem_.n = count("n", kDefaultBenchSize);
    problem_.m = operation_of(problem_.op).has(Field::m) ? count("m", kDefaultBenchSize) : problem_.n;
    problem_.k = count("k", kDefaultBenchSize);
    // rocblas-bench ignores the count for a routine that is not batched. TunableOp names no routine.
    problem_.batch =
        routine.batched || is_hipblaslt() || !fields_.contains("function") ? count("batchcount", 1) : 1;
    for (const Slot slot : kMatrixSlots) {
      const char letter = slot == Slot::d && !fields_.contains("ldd") ? 'c' : "abcd"[static_cast<int>(slot)];
      set_layout(problem_, slot, count(fmt::format("ld{}", letter), 0),
                 count(fmt::format("stride{}", letter), Layout::kDense));
      Layout& layout = problem_.layout(slot);
      if (is_on("widenstrides") && layout.stride < 1.0 * layout.ld * extent_of(problem_, slot).columns)
        layout.stride = Layout::kDense;
    }
  }

  void read_epilogue() {
    if (is_on("swizzlea") || is_on("swizzleb")) source_.ignore("swizzled layouts");
    if (is_on("rowwise") || is_on("scalealphavector") || has_many_scales("scalea") ||
        has_many_scales("scaleb"))
      source_.ignore("a scale for each row or block");
    if (is_on("usee") || is_on("amaxd")) source_.ignore("further outputs");
    // With a gradient, the bias is an output, and the activation is its derivative.
    if (is_on("gradient")) return source_.ignore("gradient epilogues");

    const std::string activation = lowercase(text("activationtype", "none"));
    const bool fusable = can_fuse(problem_.op, problem_.type);
    if (fusable && (activation == "relu" || activation == "gelu")) {
      set_column(problem_, "activation", activation);
    } else if (activation != "none") {
      source_.ignore(fmt::format("the activation {}", activation));
    }
    problem_.bias = fusable && is_on("biasvector");
    if (!fusable && is_on("biasvector")) source_.ignore(fmt::format("the bias of {}", name(problem_.type)));
  }

  Source& source_;
  Fields fields_;
  Record::Layer layer_;
  Problem problem_;
};

}  // namespace

bool is_vendor_record(std::string_view line) {
  return line.starts_with("Validator,") || (!trimmed(line).starts_with('#') && !vendor_records(line).empty());
}

void read_vendor_log(Source& source) {
  bool has_records = false;
  read_records(source, [&](std::string_view line) {
    std::vector<Record> records;
    try {
      for (VendorRecord& found : vendor_records(line)) {
        if (std::optional<Record> record = VendorCall(source, std::move(found)).record())
          records.push_back(std::move(*record));
      }
    } catch (const Error&) {
      if (!source.lines.unfinished() || !has_records) throw;
      source.ignore("the last line, which is cut short");  // as a killed program leaves it
      records.clear();
    }
    has_records |= !records.empty();
    return records;
  });
}

}  // namespace tw::formats
