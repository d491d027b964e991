#include "views/document/policy_document.h"

#include "views/qt_string.h"
#include "views/widgets.h"

namespace vernier::views {

class PolicyDocument::Replacement final : public QUndoCommand {
public:
    Replacement(PolicyDocument& document, Policy other, const QString& what)
        : QUndoCommand(what), document_(&document), other_(std::move(other)) {}

    void undo() override { redo(); }

    void redo() override {
        std::swap(document_->policy_, other_);
        Q_EMIT document_->changed();
        Q_EMIT document_->edited();
    }

private:
    PolicyDocument* document_;
    Policy other_;
};

PolicyDocument::PolicyDocument(QObject* parent) : QObject(parent), policy_(load_policy("fp32")) {}

void PolicyDocument::replace(const Policy& policy, const QString& what) {
    is_chosen_ = true;
    if (policy != policy_) {
        history_.push(new Replacement(*this, policy, what));
    }
}

void PolicyDocument::edit(const QString& what, const std::function<void(Policy&)>& change) {
    Policy policy = policy_;
    change(policy);
    if (policy != policy_) {
        policy.notes.clear();
        replace(policy, what);
    }
}

void PolicyDocument::adopt(const Named<Policy>& source) {
    policy_ = load_policy(source);
    is_chosen_ = !is_default(source);
    history_.clear();
    Q_EMIT changed();
}

void PolicyDocument::follow_device(bool has_bf16_tensor_cores) {
    if (const Policy usual = load_policy(default_preset(has_bf16_tensor_cores)); !is_chosen_ && usual != policy_) {
        policy_ = usual;
        Q_EMIT changed();
        Q_EMIT edited();
    }
}

QComboBox* make_preset_box(PolicyDocument& document) {
    auto* box = new Choice;
    box->setAccessibleName(PolicyDocument::tr("Precision policy"));
    box->setPlaceholderText(PolicyDocument::tr("your own"));
    for (const std::string_view name : preset_names()) {
        box->addItem(qt(name));
    }
    box->addItem(qt(automatic_policy));
    box->setItemData(box->count() - 1, PolicyDocument::tr("The fastest preset on this device"), Qt::ToolTipRole);
    const auto show = [box, &document] {
        box->setCurrentIndex(box->findText(qt(preset_name_of(document.policy()).value_or(""))));
    };
    QObject::connect(&document, &PolicyDocument::changed, box, show);
    QObject::connect(box, &QComboBox::textActivated, &document, [&document, show](const QString& name) {
        if (is_automatic(name.toStdString())) {
            Q_EMIT document.fastest_requested();
            return show();
        }
        document.replace(load_policy(name.toStdString()), PolicyDocument::tr("choosing %1").arg(name));
    });
    show();
    return box;
}

} // namespace vernier::views
