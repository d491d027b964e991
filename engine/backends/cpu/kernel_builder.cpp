#include "engine/backends/cpu/kernel_builder.h"

#include "engine/core/error.h"

#include <cstring>

namespace vernier::cpu {

const LoweringTable& lowering_table() {
    static const LoweringTable table = [] {
        LoweringTable all;
        add_attention_builders(all);
        add_cache_builders(all);
        add_convolution_builders(all);
        add_einsum_builders(all);
        add_elementwise_builders(all);
        add_format_builders(all);
        add_expert_builders(all);
        add_layout_builders(all);
        add_loss_builders(all);
        add_map_builders(all);
        add_matmul_builders(all);
        add_optimizer_builders(all);
        add_recurrence_builders(all);
        add_row_builders(all);
        add_sparse_builders(all);
        return all;
    }();
    return table;
}

BuiltKernel build_kernel(const Op& op, const Signature& types, const Machine& machine) {
    const LoweringTable::Entry* entry = lowering_table().find(op);
    ensure(entry != nullptr, "a planned op has a kernel builder");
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
