#pragma once

#include "engine/options/export_request.h"
#include "views/widgets.h"

class QButtonGroup;

namespace vernier::views {

class Document;

/// Writes a run for another program, and says what came of that.
class ExportPage : public QWidget {
    Q_OBJECT

public:
    explicit ExportPage(Document& document);

protected:
    void showEvent(QShowEvent* event) override;

private:
    [[nodiscard]] QLayout* make_purposes();
    [[nodiscard]] QLayout* make_form();
    /// It has no dtype if the policy is to choose.
    [[nodiscard]] ExportRequest request() const;
    [[nodiscard]] QString free_name() const;
    /// Whether the last export is of the present choices.
    [[nodiscard]] bool is_exported() const;
    void browse();
    void follow_format();
    void follow_choice();
    void show_sources();
    void show_state();
    void show_figures();
    [[nodiscard]] static QString how_to_use(const ExportRequest& request);

    Document* document_;
    QLabel* heading_ = named_label("export_heading", "heading");
    QButtonGroup* purposes_;
    QComboBox* format_ = new Choice;
    QComboBox* dtype_ = new Choice;
    QComboBox* source_ = new Choice;
    QLineEdit* path_ = new QLineEdit;
    QString proposed_path_; ///< The field follows the choices for as long as it holds this.
    Tile* size_;
    Tile* drift_;
    Tile* kept_;
    QLabel* status_ = named_label("export_status");
    QPushButton* export_ = nullptr;
    QPushButton* force_ = nullptr;
    QLineEdit* usage_ = new QLineEdit;
    QWidget* usage_box_ = nullptr;
};

} // namespace vernier::views
