#pragma once

#include "engine/results/precision_search.h"
#include "views/plot.h"

namespace vernier::views {

/// Memory against error, or size against divergence: the policies of a search, and the one being edited.
class FrontierPlot : public Plot {
    Q_OBJECT

public:
    explicit FrontierPlot(QWidget* parent = nullptr);

    void show_search(const SearchResult& result);
    void set_current(Index total_bytes, double predicted_error);
    void clear_current();

Q_SIGNALS:
    /// The user has clicked a candidate.
    void chosen(const vernier::Policy& policy);

private:
    void refresh();
    void choose_near(QPointF position);

    std::vector<Candidate> frontier_;
    bool is_of_bits_ = false;
    QCPGraph* predicted_;
    QCPGraph* measured_;
    QCPGraph* current_;
    QCPItemStraightLine* limit_;
};

} // namespace vernier::views
