#include "engine/backends/cpu/recipe.h"

#include "engine/core/error.h"

#include <cstring>

namespace vernier::cpu {

const Cookbook& cookbook() {
    static const Cookbook book = [] {
        Cookbook all;
        add_attention_recipes(all);
        add_cache_recipes(all);
        add_convolution_recipes(all);
        add_einsum_recipes(all);
        add_elementwise_recipes(all);
        add_format_recipes(all);
        add_layout_recipes(all);
        add_loss_recipes(all);
        add_map_recipes(all);
        add_matmul_recipes(all);
        add_optimizer_recipes(all);
        add_row_recipes(all);
        add_sparse_recipes(all);
        return all;
    }();
    return book;
}

Recipe recipe_for(const Op& op, const Signature& types, const Machine& machine) {
    const Cookbook::Entry* entry = cookbook().find(op);
    ensure(entry != nullptr, "a planned op has a recipe");
    return (*entry)(op, types, machine);
}

Index place_of(const ops::DropoutSite& site, const Call& call, Index token) {
    return site.row_tokens > 0 ? call.integers(std::ssize(call.inputs) - 2)[token] : token;
}

kernels::DropoutMask dropout_mask(const ops::DropoutSite& site, const std::int32_t* key) {
    return {site.key(key[0], key[1]).bits(), site.threshold(), static_cast<float>(site.scale())};
}

kernels::Format input_rounding(const Arithmetic& arithmetic, DType dtype) {
    return kernel_format(arithmetic.rounding_of(dtype).value_or(DType::F32));
}

void clear(kernels::Output to, Index count) {
    std::memset(to.data, 0, count * size_of(to.format));
}

} // namespace vernier::cpu
