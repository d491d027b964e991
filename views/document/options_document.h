#pragma once

#include "engine/options/options.h"
#include "views/document/policy_document.h"

#include <map>

namespace vernier::views {

/// The options of `vernier train` but the model, as they were typed. They are checked by the same code as the command
/// line's flags, and their edits share the policy's history.
class OptionsDocument : public QObject {
    Q_OBJECT

public:
    using Texts = std::map<std::string, QString>; ///< By key. An empty text stands for the default.

    struct Group {
        QString title;
        std::vector<std::pair<std::string, QString>> labels; ///< By key.
    };

    explicit OptionsDocument(PolicyDocument& policy);

    [[nodiscard]] static std::vector<Group> groups();
    /// What the window calls an option. Empty if it has no such field.
    [[nodiscard]] static QString label_of(const std::string& key);
    [[nodiscard]] static bool names_file(const std::string& key);
    [[nodiscard]] static bool names_folder(const std::string& key);

    [[nodiscard]] const Texts& texts() const { return texts_; }
    [[nodiscard]] const QString& text(const std::string& key) const { return texts_.at(key); }
    /// Whether it differs from its default.
    [[nodiscard]] bool is_set(const std::string& key) const;
    /// Throws an Error that names the flag whose text is no value for it.
    [[nodiscard]] RunOptions read() const;

    /// Replaces them all. That is no edit, and the history starts afresh.
    void adopt(const RunOptions& options);
    void edit(const std::string& key, const QString& text) { edit({{key, text}}, label_of(key)); }
    /// As one step of the history, which `what` names. A "policy" among them is a preset's name.
    void edit(const Texts& changes, const QString& what);

Q_SIGNALS:
    void changed();
    /// Follows changed() when the user made the change.
    void edited();

private:
    class Replacement;

    PolicyDocument* policy_;
    Texts texts_;
};

/// Of LoRA, when the window chooses it.
inline constexpr const char* usual_rank = "8";

/// A size as people write it: "8", "8g" and "8 G" are 8GiB, and 2411724800 is 2300MiB. Other text is left as it is.
QString as_size(const QString& typed);

} // namespace vernier::views
