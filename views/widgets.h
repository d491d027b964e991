#pragma once

#include <QComboBox>

#include <functional>

class QBoxLayout;
class QPushButton;
class QTableView;

namespace vernier::views {

/// Leaves the wheel to what is around it, so that scrolling past a choice does not change it.
class Choice : public QComboBox {
protected:
    void wheelEvent(QWheelEvent* event) override;
};

QPushButton* add_button(QBoxLayout& layout, const QString& name, const QString& text,
                        const std::function<void()>& action);

/// A row of controls above a body, which takes the spare height.
QWidget* titled(const std::vector<QWidget*>& controls, QWidget* body);

/// Makes a table's rows no higher than their text needs.
void compact_rows(QTableView& table);

/// No shell stands between the user and a field, so this expands a leading "~/".
std::string typed_path(const QString& text);

} // namespace vernier::views
