#pragma once

#include "views/widgets.h"

namespace vernier::views {

class Document;
class LossPlot;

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
    void show_checkpoints();

    Document* document_;
    Line* heading_ = new Line("heading");
    QLabel* schedule_ = named_label("run_schedule", "note");
    Tile* step_;
    Tile* loss_;
    Tile* validation_;
    Tile* speed_;
    LossPlot* plot_;
    QLabel* status_ = named_label("status");
    QTableWidget* checkpoints_;
};

} // namespace vernier::views
