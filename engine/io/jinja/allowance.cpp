#include "engine/io/jinja/allowance.h"

#include "engine/core/error.h"

#include <limits>

namespace vernier::jinja {
namespace {

constexpr Index unbounded = std::numeric_limits<Index>::max();
thread_local Index units_left = unbounded;

} // namespace

Allowance::Allowance(Index units) {
    units_left = units;
}

Allowance::~Allowance() {
    units_left = unbounded;
}

void spend(Index units) {
    if (units > units_left) {
        throw bad_input("the template takes more steps or memory than it is allowed");
    }
    units_left -= units;
}

} // namespace vernier::jinja
