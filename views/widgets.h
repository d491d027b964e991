#pragma once

#include <QComboBox>
#include <QLabel>
#include <QLineEdit>

#include <functional>
#include <string>
#include <vector>

class QAbstractItemView;
class QBoxLayout;
class QHBoxLayout;
class QPushButton;
class QScrollArea;
class QSplitter;
class QTableView;
class QTableWidget;
class QVBoxLayout;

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

    /// Takes what is being typed in any of them, as leaving it would.
    static void finish_typing();

protected:
    bool event(QEvent* event) override;
};

/// One line of plain text, which is shortened to the room that it gets.
class Line : public QLabel {
public:
    explicit Line(const char* role = "", Qt::TextElideMode mode = Qt::ElideRight);

    [[nodiscard]] QSize minimumSizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    Qt::TextElideMode mode_;
};

/// A figure under its caption.
class Tile : public QFrame {
public:
    /// The figure's label gets the name.
    Tile(const QString& name, const QString& caption);

    /// An empty one shows as a dash.
    void set_figure(const QString& figure);
    void set_caption(const QString& caption) { caption_->setText(caption); }

private:
    Line* caption_;
    Line* figure_;
};

/// A label that never takes its text for markup, so it is safe for what users typed and for their file names.
QLabel* plain_label(const QString& text = {}, const char* role = "");
/// The same, with an object name.
QLabel* named_label(const QString& name, const char* role = "");
/// Hides the label while it has nothing to say.
void show_text(QLabel& label, const QString& text);

/// The column of a whole page, with its margins.
QVBoxLayout* page_layout(QWidget& page);
/// Of equal widths.
QHBoxLayout* row_of(const std::vector<QWidget*>& widgets);

QPushButton* add_button(QBoxLayout& layout, const QString& name, const QString& text,
                        const std::function<void()>& action);

/// A row of controls above a body, which takes the spare height.
QWidget* titled(const std::vector<QWidget*>& controls, QWidget* body);

/// The sizes are proportions.
QSplitter* split(Qt::Orientation orientation, QWidget* first, QWidget* second, const QList<int>& sizes);

/// An area with no frame, which the content fills.
QScrollArea* scrolling(QWidget* content);

/// Makes a table's rows no higher than their text needs.
void compact_rows(QTableView& table);

/// Makes a table a list: its rows are compact, have no headers, and are selected whole.
void set_up_list(QTableView& table, const QString& name, const QString& accessible_name);

/// Such a list, in which nothing is edited and the last column takes the spare width.
QTableWidget* read_only_table(const QString& name, const QString& accessible_name);

/// Calls `action` when the user moves to an item, by mouse or by key, and not when the program does.
void when_chosen(QAbstractItemView& view, const std::function<void(const QModelIndex&)>& action);

/// Asks for a file of one of these kinds, like "SVG (*.svg)", and has it written. A failure is shown in a box.
void export_with(QWidget* parent, const QString& title, const QStringList& kinds,
                 const std::function<void(const std::string& path)>& write);

/// Shows plain text beside the pointer, or for an empty one hides it.
void show_tip(QWidget& widget, QPointF global_position, const QString& text);

/// An option's flag and its help, for the field that sets it.
QString option_tip(std::string_view key);

/// No shell stands between the user and a field, so this expands a leading "~/".
std::string typed_path(const QString& text);

} // namespace vernier::views
