#include "engine/runtime/target.h"

#include "engine/core/error.h"

namespace vernier {

KernelChoice require_kernel(const Target& target, const Op& op, const Signature& types) {
    Selection selection = target.select(op, types);
    if (const auto* refusal = std::get_if<Unsupported>(&selection)) {
        throw unmet("{} cannot run it: {}", target.spec().name, refusal->reason);
    }
    return std::get<KernelChoice>(std::move(selection));
}

} // namespace vernier
