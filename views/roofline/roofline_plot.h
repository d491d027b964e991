#pragma once

#include "engine/cost/roofline.h"
#include "engine/results/profile.h"
#include "views/plot.h"

namespace vernier::views {

/// Roofs, and under them a profile's ops, whose areas are their times. The three longest are named. An op has no point
/// if it has no FLOPs, or if it takes under a thousandth of the time and is not marked.
class RooflinePlot : public Plot {
    Q_OBJECT

public:
    explicit RooflinePlot(QWidget* parent = nullptr);

    /// Only those that the profile runs under, or with none, those of the types that are not emulated.
    void set_roofline(const Roofline& roofline, const std::optional<Profile>& profile);
    void set_rows(const std::vector<ProfileRow>& rows, const std::vector<ProfileRow>& before);
    /// Rings these rows' points, and no others.
    void mark(const std::vector<ProfileRow>& rows);
    /// Null if no point is near.
    [[nodiscard]] const ProfileRow* row_at(QPointF pixel) const;
    [[nodiscard]] QString describe_at(QPointF pixel) const override;

private:
    QCPGraph* add_roof(const QString& name, const QPen& pen);
    void size_points();
    void refresh();

    QCPGraph* before_;
    QCPGraph* native_;
    QCPGraph* emulated_;
    std::array<QCPGraph*, 3> longest_;
    QCPGraph* marked_;
    std::vector<QCPGraph*> roofs_;
    std::vector<ProfileRow> rows_; ///< That have points.
};

} // namespace vernier::views
