#pragma once

#include "engine/formats/run_layout.h"
#include "engine/results/run_writer.h"

namespace vernier {

/// A folder within a new run, for a model and data that exist nowhere else, so that its run.json can be run again.
/// It is taken away if the run is refused.
class OwnInputs {
public:
    OwnInputs(const fs::path& run, std::string_view name)
        : run_(run), folder_(run / name), made_run_(!path_exists(run)) {
        require_vacant(run);
        if (path_exists(folder_)) {
            throw bad_input("{}: the run would write over this; choose another folder for it", folder_.string());
        }
        make_folders(folder_);
    }

    ~OwnInputs() {
        if (std::error_code ignored; !is_run(run_)) {
            fs::remove_all(folder_, ignored);
            if (made_run_) {
                fs::remove(run_, ignored);
            }
        }
    }

    OwnInputs(const OwnInputs&) = delete;
    OwnInputs& operator=(const OwnInputs&) = delete;

    [[nodiscard]] std::string path(std::string_view file) const { return folder_ / file; }

private:
    fs::path run_;
    fs::path folder_;
    bool made_run_;
};

} // namespace vernier
