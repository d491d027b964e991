#pragma once

#include "engine/core/index.h"

namespace vernier {

/// How fast and how long a run trains, as it was told or has chosen.
struct Schedule {
    double lr = 0;
    double usual_lr = 0; ///< What it would choose.
    bool chose_lr = false;
    Index steps = 0;
    double epochs = 0;
    bool chose_epochs = false;
    Index validation_rows = 0;
    Index eval_every = 0;
    /// The first epoch's last step, if evaluations are further apart than that. Overfitting begins there.
    Index early_evaluation = 0;

    /// Whether the validation loss is measured when `step` steps are done.
    [[nodiscard]] bool evaluates_at(Index step) const {
        return step == 0 || step == steps || step == early_evaluation || (eval_every > 0 && step % eval_every == 0);
    }
};

} // namespace vernier
