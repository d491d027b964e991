#pragma once

#include "engine/formats/policy_file.h"

#include <QUndoStack>

#include <functional>

class QComboBox;

namespace vernier::views {

/// The precision policy that the window plans and trains with. Every view of it edits it here, so all edits share one
/// undo history, which the options form adds to.
class PolicyDocument : public QObject {
    Q_OBJECT

public:
    explicit PolicyDocument(QObject* parent = nullptr);

    [[nodiscard]] const Policy& policy() const { return policy_; }
    [[nodiscard]] QUndoStack& history() { return history_; }

    /// `what` names the edit in the menu.
    void replace(const Policy& policy, const QString& what);
    /// The same, for a change to a copy of the policy. It drops the notes, which were about the policy as it was.
    void edit(const QString& what, const std::function<void(Policy&)>& change);
    /// For the policy of a run or a project that is opened. It is no edit, and the history starts afresh.
    void adopt(const Named<Policy>& source);
    /// Takes the device's default, unless a policy has been chosen.
    void follow_device(bool has_bf16_tensor_cores);

Q_SIGNALS:
    void changed();
    /// Follows changed() when the user made the change.
    void edited();
    /// The user chose `auto`, which only the device can settle.
    void fastest_requested();

private:
    class Replacement;

    Policy policy_;
    bool is_chosen_ = false;
    QUndoStack history_;
};

/// Shows which preset a document holds, and chooses another.
QComboBox* make_preset_box(PolicyDocument& document);

} // namespace vernier::views
