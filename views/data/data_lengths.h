#pragma once

#include "engine/results/data_preview.h"
#include "views/plot.h"

namespace vernier::views {

/// How many records have each length, and which of them --seq truncates.
class DataLengths : public Plot {
    Q_OBJECT

public:
    explicit DataLengths(QWidget* parent = nullptr);

    void show_lengths(const RowStats& stats, Index row_tokens);

private:
    QCPBars* kept_;
    QCPBars* truncated_;
    QCPGraph* limit_;
};

} // namespace vernier::views
