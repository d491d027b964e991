#pragma once

#include "engine/results/scores.h"
#include "views/widgets.h"

class QTabWidget;

namespace vernier::views {

class Document;
class FindingsPage;

/// Did it work: a run beside its base, on rows that it has not seen.
class EvaluatePage : public QWidget {
    Q_OBJECT

public:
    explicit EvaluatePage(Document& document);

private:
    [[nodiscard]] QLayout* make_controls();
    void show_conclusion();
    void show_scoring();
    void show_changes(const Scoring& scoring);

    Document* document_;
    QLabel* heading_ = named_label("evaluation", "heading");
    QLabel* status_ = named_label("score_status", "note");
    Tile* loss_;
    Tile* right_;
    Tile* changes_;
    Tile* divergence_;
    QTabWidget* sections_;
    FindingsPage* scores_;
    QTableWidget* changed_;
    QWidget* findings_ = nullptr;
};

} // namespace vernier::views
