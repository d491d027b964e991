#pragma once

#include "engine/results/data_preview.h"
#include "views/data/value_table.h"

namespace vernier::views {

/// The records that could not be read, and why.
class BadRowTable : public ValueTable {
    Q_OBJECT

public:
    enum Column : std::uint8_t { Line, Cause, Start };

    explicit BadRowTable(QObject* parent = nullptr);
    void set_rows(const std::vector<BadRow>& rows);
};

} // namespace vernier::views
