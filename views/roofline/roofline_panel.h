#pragma once

#include "engine/cost/roofline.h"
#include "views/document/document.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QHBoxLayout;
class QLabel;
class QPushButton;
class QSpinBox;
class QTabWidget;
class QTableView;

namespace vernier::views {

class BandwidthPlot;
class FindingsPage;
class ProfileModel;
class RooflinePlot;

/// What a device can do, and how near a training step comes to that.
class RooflinePanel : public QWidget {
    Q_OBJECT

public:
    explicit RooflinePanel(Document& document);

    /// The profile and the other findings, and then the calibration's report.
    [[nodiscard]] report::Document as_report() const;

private:
    [[nodiscard]] QLayout* make_controls();
    [[nodiscard]] QWidget* make_table();
    void add_pages();
    void add_link_controls(QHBoxLayout& row);
    void ask_where_to_export(bool of_run);
    void show_measurements();
    void show_abilities();
    void show_rows();
    void pick(const ProfileRow& row);
    void mark_pick();
    [[nodiscard]] QString conclusion() const;
    [[nodiscard]] QString describe_machine() const;
    [[nodiscard]] QString describe_profiles() const;

    Document* document_;
    Focus* focus_;
    const Measurements* measured_;
    Roofline roofline_; ///< Fitted to the calibration.

    QPushButton* calibrate_ = nullptr;
    QPushButton* profile_button_ = nullptr;
    QPushButton* tune_ = nullptr;
    QPushButton* advise_ = nullptr;
    QPushButton* sweep_ = nullptr;
    QPushButton* sweep_model_ = nullptr;
    QPushButton* predict_scaling_ = nullptr;
    QPushButton* export_calibration_ = nullptr;
    QPushButton* export_run_ = nullptr;
    QCheckBox* quick_;
    QSpinBox* time_;
    QLabel* heading_;
    QLabel* status_;
    QLabel* machine_;
    QLabel* step_;
    BandwidthPlot* bandwidth_;
    RooflinePlot* roofs_;
    QComboBox* grouping_;
    ProfileModel* rows_;
    QTableView* table_;
    QTabWidget* tabs_;
    std::map<FindingsKind, FindingsPage*> pages_;
};

} // namespace vernier::views
