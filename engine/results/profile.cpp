#include "engine/results/profile.h"

namespace vernier {

std::string ProfileRow::name() const {
    return module.empty() || op.empty() ? module + op : module + ":" + op;
}

std::string ProfileRow::limit_name() const {
    switch (limit) {
    case Limit::Compute:
        return "compute";
    case Limit::Launch:
        return "launch";
    default:
        return level;
    }
}

} // namespace vernier
