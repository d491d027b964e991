#include "engine/models/gguf/export.h"
#include "engine/models/open_model.h"
#include "engine/tools/export.h"

#include <cmath>

namespace vernier {
namespace {

/// Of normal weights, as a share of their norm. Rounding to a step leaves an error of step / sqrt(12). A float's step
/// is on average 0.73 of its epsilon times the value, and a block's steps span 4.7 standard deviations.
double rounding_error(DType dtype) {
    const double block_step = 4.7 / std::exp2(std::floor(bits_of(dtype)));
    const double epsilon = dtype == DType::BF16 ? 0x1p-7 : (dtype == DType::F16 ? 0x1p-10 : 0);
    return (is_block(dtype) ? block_step : 0.73 * epsilon) / std::sqrt(12.0);
}

MatrixTypes gguf_types(const Model& model, const ExportRequest& request, Monitor& monitor) {
    return request.policy ? types_under(language_model(model), load_policy(*request.policy), monitor)
                          : types_named(language_model(model), request.dtype, request.is_adapter());
}

} // namespace

ExportOutlook foresee_export(const std::string& model, const ExportRequest& request, Monitor& monitor) {
    const std::unique_ptr<Model> opened = open_model(model, monitor);
    const MatrixTypes types = request.is_gguf() ? gguf_types(*opened, request, monitor) : MatrixTypes{};
    const DType others = request.is_gguf() ? DType::F32 : dtype_named(request.dtype).value_or(DType::F32);
    double bits = 0;
    double elements = 0;
    double squares = 0;
    for (const ParameterSpec& spec : opened->parameters()) {
        if (request.is_adapter() ? spec.is_adapter || spec.is_saved : !spec.is_adapter) {
            const DType dtype = types.contains(spec.name) ? types.at(spec.name) : others;
            const auto count = static_cast<double>(spec.shape.elements());
            bits += count * bits_of(dtype);
            elements += count;
            squares += count * rounding_error(dtype) * rounding_error(dtype);
        }
    }
    return {std::llround(bits / 8), std::sqrt(squares / std::max(elements, 1.0))};
}

} // namespace vernier
