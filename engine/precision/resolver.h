#pragma once

#include "engine/core/error.h"
#include "engine/graph/graph.h"
#include "engine/graph/meaning.h"
#include "engine/precision/decisions.h"

#include <set>

namespace vernier {

/// The policy asks for what this model cannot have. The message begins with the policy's key.
struct PolicyError : Error {
    template <class... Args>
    explicit PolicyError(fmt::format_string<Args...> format, Args&&... args)
        : Error(bad_input(format, std::forward<Args>(args)...)) {}
};

struct FrozenParameter {
    std::optional<DType> dtype;   ///< To hold it in, if the policy is not to choose.
    Index row_length = 0;         ///< If it is a matrix that may be held in blocks.
    std::optional<DType> in_file; ///< The block format that it comes in.
};

/// The parameters that are not trained, by name.
using Frozen = std::map<std::string, FrozenParameter>;

/// Applies a policy to the tensors of one model. It learns their places from the forward graph and finds them again by
/// name, so a tensor's type does not depend on what a backend fuses.
class Resolver {
public:
    /// The policy must outlive it.
    Resolver(const Policy& policy, const Graph& forward, Frozen frozen = {});

    [[nodiscard]] const Policy& policy() const { return *policy_; }
    [[nodiscard]] bool is_frozen(const std::string& parameter) const { return frozen_.contains(parameter); }
    /// For a value of any graph that was made from the forward one.
    [[nodiscard]] Site site_of(const Graph& graph, ValueId id) const;
    /// The pin, else a frozen parameter's own type, else the last rule that matches, else the default. A file's block
    /// format beats a default that is none. It notes what has been of use.
    [[nodiscard]] Decision decide(const Site& site);
    /// A sentence for each rule and pin that decide() has had no use for.
    [[nodiscard]] std::vector<std::string> idle() const;

private:
    /// Passes over the block formats that the site cannot have.
    [[nodiscard]] Decision by_rules(const Site& site, const FrozenParameter& frozen);

    const Policy* policy_;
    Frozen frozen_;
    std::map<std::string, Site> forward_;
    std::set<std::size_t> matched_rules_;
    std::set<std::string> matched_pins_;
    bool matched_default_blocks_ = false;
};

} // namespace vernier
