#include "engine/results/numerics_record.h"

#include "engine/core/units.h"
#include "engine/formats/format_version.h"
#include "engine/formats/run_layout.h"

#include <nlohmann/json.hpp>

#include <map>

namespace vernier {
namespace {

constexpr Index numerics_version = 1;

Json json_of(const TensorNumerics& tensor) {
    Json object{{"name", tensor.name},
                {"dtype", name_of(tensor.dtype)},
                {"phase", name_of(tensor.phase)},
                {"elements", tensor.elements},
                {"zeros", tensor.zeros},
                {"non_finite", tensor.non_finite},
                {"largest", tensor.largest},
                {"underflowed", tensor.losses.underflowed},
                {"overflowed", tensor.losses.overflowed},
                {"least_exponent", tensor.least_exponent},
                {"histogram", tensor.histogram}};
    if (tensor.losses.updates > 0) {
        object["updates"] = tensor.losses.updates;
        object["rounded_away"] = tensor.losses.rounded_away;
    }
    return object;
}

TensorNumerics read_tensor(const JsonView& object) {
    const std::optional<DType> dtype = dtype_named(object["dtype"].text());
    const std::optional<Phase> phase = phase_named(object["phase"].text());
    if (!dtype || !is_float(*dtype) || !phase) {
        throw object.unexpected("a tensor with a float dtype and a phase");
    }
    const auto count = [&](std::string_view key) { return object[key] ? object[key].integer() : 0; };
    return {.name = object["name"].text(),
            .dtype = *dtype,
            .phase = *phase,
            .elements = object["elements"].integer(1),
            .zeros = count("zeros"),
            .non_finite = count("non_finite"),
            .largest = object["largest"].number(),
            .losses = {count("underflowed"), count("overflowed"), count("updates"), count("rounded_away")},
            .least_exponent =
                static_cast<int>(object["least_exponent"].integer(-ops::Statistics::bins, ops::Statistics::bins)),
            .histogram = object["histogram"].integers()};
}

} // namespace

std::optional<double> NumericsRecord::share_rounded_away() const {
    TensorNumerics all;
    for (const TensorNumerics& tensor : tensors) {
        all.losses.updates += tensor.losses.updates;
        all.losses.rounded_away += tensor.losses.rounded_away;
    }
    return all.share_rounded_away();
}

NumericsRecord make_record(Index step, double loss_scale, std::vector<Probes::Reading> readings) {
    NumericsRecord record{step, loss_scale};
    std::map<std::string, std::size_t> places;
    for (auto& [value, numerics] : readings) {
        if (numerics.elements == 1) {
            continue;
        }
        const auto [place, is_new] = places.try_emplace(numerics.name, record.tensors.size());
        (is_new ? record.tensors.emplace_back() : record.tensors[place->second]) = std::move(numerics);
    }
    return record;
}

Json json_of(const NumericsRecord& record) {
    Json tensors = Json::array();
    for (const TensorNumerics& tensor : record.tensors) {
        tensors.push_back(json_of(tensor));
    }
    return {{"version", numerics_version},
            {"basis", "measured"},
            {"step", record.step},
            {"loss_scale", record.loss_scale},
            {"tensors", tensors}};
}

NumericsRecord read_numerics_record(const JsonView& line) {
    refuse_newer_version(line["version"], numerics_version);
    NumericsRecord record{line["step"].integer(), line["loss_scale"].number()};
    for (const JsonView& tensor : line["tensors"].items()) {
        record.tensors.push_back(read_tensor(tensor));
    }
    return record;
}

NumericsLog::NumericsLog(const fs::path& run) : path_(run / numerics_file) {
    if (!path_exists(path_)) {
        return;
    }
    const File file(path_, File::Mode::Read);
    std::string block;
    for (Index start = 0, size = file.size(); start < size; start += mebibyte) {
        block.resize(std::min(mebibyte, size - start));
        file.read_at(start, std::as_writable_bytes(std::span(block)));
        for (std::size_t at = block.find('\n'); at != std::string::npos; at = block.find('\n', at + 1)) {
            line_ends_.push_back(start + static_cast<Index>(at) + 1);
        }
    }
}

NumericsRecord NumericsLog::operator[](Index i) const {
    const Index start = i == 0 ? 0 : line_ends_.at(i - 1);
    std::string line(line_ends_.at(i) - start - 1, ' ');
    File(path_, File::Mode::Read).read_at(start, std::as_writable_bytes(std::span(line)));
    return read_numerics_record(JsonDocument(line, fmt::format("{}: line {}", path_.string(), i + 1)).root());
}

std::optional<NumericsRecord> NumericsLog::of_step(Index step) const {
    for (Index low = 0, high = size(); low < high;) {
        const Index middle = (low + high) / 2;
        NumericsRecord record = (*this)[middle];
        if (record.step == step) {
            return record;
        }
        low = record.step < step ? middle + 1 : low;
        high = record.step < step ? high : middle;
    }
    return std::nullopt;
}

} // namespace vernier
