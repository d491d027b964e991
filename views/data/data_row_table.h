#pragma once

#include "engine/results/data_preview.h"
#include "views/data/value_table.h"

namespace vernier::views {

/// The rows of a preview, with their counts of tokens and the start of what is learned from each.
class DataRowTable : public ValueTable {
    Q_OBJECT

public:
    enum Column : std::uint8_t { Number, Tokens, Targets, Lost, Learned };

    explicit DataRowTable(QObject* parent = nullptr);
    void set_rows(const std::vector<ShownRow>& rows);
};

} // namespace vernier::views
