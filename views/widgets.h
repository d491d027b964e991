#pragma once

#include <QComboBox>
#include <QLineEdit>

#include <functional>
#include <optional>

class QBoxLayout;
class QPushButton;
class QKeyEvent;
class QTableWidget;
class QTableView;

namespace vernier::views {

/// Leaves the wheel to what is around it, so that scrolling past a choice does not change it.
class Choice : public QComboBox {
protected:
    void wheelEvent(QWheelEvent* event) override;
};

/// Leaves undo and redo to the window, except while something is being typed.
class Field : public QLineEdit {
public:
    Field();

protected:
    bool event(QEvent* event) override;
};

QPushButton* add_button(QBoxLayout& layout, const QString& name, const QString& text,
                        const std::function<void()>& action);

/// A row of controls above a body, which takes the spare height.
QWidget* titled(const std::vector<QWidget*>& controls, QWidget* body);

/// Makes a table's rows no higher than their text needs.
void compact_rows(QTableView& table);

/// For reading: whole rows are selected, nothing is edited, and the rows have no headers.
QTableWidget* read_only_table(const QString& name, const QString& accessible_name);

/// Asks for a file of one of these kinds, like "SVG (*.svg)", and has it written. A failure is shown in a box.
void export_with(QWidget* parent, const QString& title, const QStringList& kinds,
                 const std::function<void(const std::string& path)>& write);

/// Shows plain text beside the pointer, or for an empty one hides it.
void show_tip(QWidget& widget, QPointF global_position, const QString& text);
bool is_a_drag(QPointF pressed_at, QPointF now);

/// What an arrow key, plus or minus does to a view.
struct KeyMove {
    QPointF pan; ///< As a share of the view's size.
    double zoom = 1;
};

std::optional<KeyMove> key_move(const QKeyEvent& event);

/// No shell stands between the user and a field, so this expands a leading "~/".
std::string typed_path(const QString& text);

} // namespace vernier::views
