#pragma once

#include "views/data/data_tables.h"

namespace vernier::views {

class BadRowTable : public ValueTable {
    Q_OBJECT

public:
    enum Column : std::uint8_t { Line, Cause, Start };

    explicit BadRowTable(QObject* parent = nullptr);
    void set_rows(const std::vector<BadRow>& rows);
};

} // namespace vernier::views
