#pragma once

#include "engine/cost/link.h"
#include "engine/cost/roofline.h"
#include "engine/formats/report/document.h"
#include "engine/results/profile.h"
#include "views/findings_kind.h"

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
class Focus;
class ProfileModel;
class RooflinePlot;

/// What a device can do, and how near a training step comes to that.
class RooflinePanel : public QWidget {
    Q_OBJECT

public:
    struct State {
        bool is_free = true; ///< No job has the machine.
        bool can_stop = false;
        bool has_model = false;
        bool has_run = false;
    };

    explicit RooflinePanel(Focus& focus, QWidget* parent = nullptr);

    /// A profile that was set against another calibration is put away, and becomes the next one's "before".
    void set_calibration(std::optional<Calibration> calibration);
    [[nodiscard]] const std::optional<Calibration>& calibration() const { return calibration_; }
    /// Shows it beside the one before it, under its own calibration's roofs.
    void show_profile(const Profile& profile);
    [[nodiscard]] const std::optional<Profile>& profile() const { return profile_; }
    /// Forgets the profiles, and all else that was found for the model.
    void clear_profiles();
    void show_findings(FindingsKind kind, const report::Section& findings);

    void set_status(const QString& text);
    void set_state(const State& state);
    /// The calibration's report, after the profile and the other findings. There must be a calibration.
    [[nodiscard]] report::Document document() const;

Q_SIGNALS:
    void profile_changed();
    void calibration_requested(bool quick);
    void profile_requested();
    void tuning_requested(int seconds);
    void advice_requested(bool measures);
    void sweep_requested(bool of_model);
    void scaling_requested(const vernier::Link& link);
    void stop_requested();
    void export_requested(bool of_run, const QString& path);

private:
    [[nodiscard]] QLayout* make_controls();
    [[nodiscard]] QWidget* make_table();
    void add_pages();
    void add_link_controls(QHBoxLayout& row);
    void ask_where_to_export(bool of_run);
    void show_rows();
    void pick(const ProfileRow& row);
    void mark_pick();
    [[nodiscard]] QString describe_machine() const;
    [[nodiscard]] QString describe_profiles() const;

    Focus* focus_;
    std::optional<Calibration> calibration_;
    Roofline roofline_;
    std::optional<Profile> profile_;
    std::optional<Profile> before_;
    State state_;

    QPushButton* calibrate_ = nullptr;
    QPushButton* profile_button_ = nullptr;
    QPushButton* stop_ = nullptr;
    QPushButton* tune_ = nullptr;
    QPushButton* advise_ = nullptr;
    QPushButton* sweep_ = nullptr;
    QPushButton* sweep_model_ = nullptr;
    QPushButton* predict_scaling_ = nullptr;
    QPushButton* export_calibration_ = nullptr;
    QPushButton* export_run_ = nullptr;
    QCheckBox* quick_;
    QSpinBox* time_;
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
