#ifndef VERNIER_MPI

#include "engine/core/error.h"
#include "engine/dist/launch.h"

namespace vernier::dist {

std::unique_ptr<Communicator> join() {
    throw unmet("this build has no MPI, so it trains on one rank only; install libopenmpi-dev, and build again");
}

} // namespace vernier::dist

#endif
