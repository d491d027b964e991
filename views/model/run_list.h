#pragma once

#include "views/document/document.h"

#include <QTableWidget>

namespace vernier::views {

/// The document's runs, by model, data, date, result and state, each with a button that opens or resumes it.
class RunList : public QTableWidget {
    Q_OBJECT

public:
    enum Column : std::uint8_t { Name, Model, Data, Date, Result, State, Action, Columns };

    explicit RunList(Document& document);

private:
    void show_runs();
    [[nodiscard]] QWidget* make_button(const ListedRun& run);
    [[nodiscard]] static QString result_of(const TrainResult& result);
    [[nodiscard]] static QString state_of(const ListedRun& run);

    Document* document_;
};

} // namespace vernier::views
