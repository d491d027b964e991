#pragma once

#include <QWidget>

#include <map>

class QFormLayout;
class QLabel;
class QLineEdit;
class QPushButton;

namespace vernier::views {

class Document;

/// The method, the data, the length and the rate of a run, and its other options folded and searchable. A problem
/// stands at its field.
class OptionsForm : public QWidget {
    Q_OBJECT

public:
    explicit OptionsForm(Document& document);

private:
    struct Row {
        QFormLayout* form;
        QWidget* holder; ///< Of the field, and of a problem under it.
        QString words;   ///< That a search finds it by. Empty if it is always in view.
    };

    [[nodiscard]] QLayout* make_methods();
    [[nodiscard]] QLayout* make_fold();
    [[nodiscard]] QWidget* make_problem_note();
    void add_groups();
    void add_row(QFormLayout& form, const std::string& key, QWidget* field, QWidget* button = nullptr);
    [[nodiscard]] QWidget* make_browse_button(const std::string& key);
    void show_rows();
    void show_problem();

    Document* document_;
    std::map<std::string, Row> rows_;
    QPushButton* more_ = nullptr;
    QLineEdit* search_;
    QWidget* note_ = nullptr;
    QLabel* problem_;
    QPushButton* mend_ = nullptr;
};

} // namespace vernier::views
