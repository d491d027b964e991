#pragma once

#include "views/widgets.h"

namespace vernier::views {

class Document;
class LossPlot;
class RewardPlot;

/// A run's options, the buttons that drive it, and its loss as it comes.
class TrainPage : public QWidget {
    Q_OBJECT

public:
    explicit TrainPage(Document& document);

private:
    [[nodiscard]] QWidget* make_options();
    [[nodiscard]] QLayout* make_heading();
    [[nodiscard]] QWidget* make_details();
    [[nodiscard]] QString headline() const;
    void show_progress();
    void show_schedule();
    void show_preferences();
    void show_checkpoints();

    Document* document_;
    Line* heading_ = new Line("heading");
    QLabel* schedule_ = named_label("run_schedule", "note");
    Tile* step_;
    Tile* loss_;
    Tile* validation_;
    Tile* speed_;
    Tile* accuracy_;
    LossPlot* plot_;
    RewardPlot* rewards_;
    QLabel* falling_ = named_label("falling_answers", "error");
    QLabel* status_ = named_label("status");
    QTableWidget* checkpoints_;
};

} // namespace vernier::views
