#pragma once

#include <QWidget>

class QLabel;
class QLineEdit;
class QPushButton;

namespace vernier::views {

class Document;

/// What there is to begin with: models, earlier runs and the demos.
class ModelPage : public QWidget {
    Q_OBJECT

public:
    struct Demo {
        std::string_view name;
        std::string_view description;
    };

    ModelPage(Document& document, const std::vector<Demo>& demos);

    void ask_for_folder();
    void ask_for_file();
    void ask_for_name();

protected:
    void showEvent(QShowEvent* event) override;

private:
    [[nodiscard]] QLayout* make_location_row();
    [[nodiscard]] QLayout* make_demos(const std::vector<Demo>& demos);
    void show_open_model();
    void open(const QString& name);

    Document* document_;
    QLineEdit* location_;
    QLabel* open_model_;
    QPushButton* download_ = nullptr;
};

} // namespace vernier::views
