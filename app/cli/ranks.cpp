#include "app/cli/ranks.h"

#include "engine/core/interruption.h"
#include "engine/dist/launch.h"
#include "engine/results/failure.h"
#include "engine/train/together.h"

#include <cstdio>

namespace vernier::cli {
namespace {

/// For the ranks that leave the talking to rank 0.
class Follower final : public TrainMonitor {
public:
    [[nodiscard]] bool stop_requested() const override { return was_interrupted(); }
};

} // namespace

Report train_on_ranks(const Arguments& arguments, TrainMonitor& monitor) {
    if (!dist::launched_ranks()) {
        return Report::silent(dist::launch(arguments.options.ranks, arguments.words, arguments.options.out));
    }
    const std::unique_ptr<Communicator> group = dist::join();
    Follower follower;
    try {
        const TrainResult result = (arguments.resumed_run ? resume_on : train_on)(*group, arguments.options,
                                                                                  group->leads() ? monitor : follower);
        return group->leads() ? report_on(result, arguments.options) : Report::silent();
    } catch (const SharedError& /*reported_by_rank_0*/) {
        if (group->leads()) {
            throw;
        }
        return Report::silent(); // Any other status would have mpirun kill rank 0 before it has spoken.
    } catch (const std::exception& exception) {
        const Failure failure = explain(exception);
        std::fputs(fmt::format("vernier: rank {}: {}\n", group->rank(), failure.message).c_str(), stderr);
        group->abort(failure.exit_status);
        throw;
    }
}

} // namespace vernier::cli
