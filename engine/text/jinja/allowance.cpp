#include "engine/text/jinja/allowance.h"

#include "engine/core/error.h"
#include "engine/core/units.h"

#include <limits>

namespace vernier::jinja {
namespace {

constexpr Index unbounded = std::numeric_limits<Index>::max();
thread_local Index units_given = unbounded;
thread_local Index units_left = unbounded;

} // namespace

Allowance::Allowance(Index units) {
    units_given = units_left = units;
}

Allowance::~Allowance() {
    units_left = unbounded;
}

void spend(Index units) {
    if (units > units_left) {
        throw bad_input("the template takes more steps or memory than it is allowed: {} steps, or {}",
                        format_count(units_given / Allowance::step), format_bytes(units_given));
    }
    units_left -= units;
}

} // namespace vernier::jinja
