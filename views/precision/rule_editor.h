#pragma once

#include "views/document/policy_document.h"

#include <QWidget>

class QBoxLayout;
class QTableView;

namespace vernier::views {

class Focus;

/// Edits all of a policy but its pins: presets, files, undo, the rules and the kernel builder.
class RuleEditor : public QWidget {
    Q_OBJECT

public:
    RuleEditor(PolicyDocument& document, Focus& focus, QWidget* parent = nullptr);

    void load(const QString& path);
    void save(const QString& path);

    /// The presets, and what applies to the whole policy. It is for the top of the page.
    [[nodiscard]] QWidget* make_policy_bar();

Q_SIGNALS:
    void failed(const QString& message);

private:
    [[nodiscard]] QLayout* make_rule_row();
    void add_builder(QBoxLayout& row);
    void add_rule();
    void remove_rule();
    void move_rule(int by);
    /// Of the rule that is current, or -1.
    [[nodiscard]] int current_rule() const;

    PolicyDocument* document_;
    QTableView* table_;
};

} // namespace vernier::views
