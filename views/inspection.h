#pragma once

#include "views/document/focus.h"
#include "views/document/readings.h"

#include <QCoreApplication>

namespace vernier::views {

/// Why what is picked has its type, its place and its cost, as rich text. A link's target is "tensor:NAME" or
/// "module:PATH". The focus must have a plan, and something picked.
class Inspection {
    Q_DECLARE_TR_FUNCTIONS(Inspection)

public:
    Inspection(const Focus& focus, const Readings& readings);

    [[nodiscard]] const QString& html() const { return html_; }

private:
    void inspect_tensor(ValueId id);
    void explain_type(ValueId id);
    void explain_place(ValueId id);
    void explain_step(Index step, bool writes_it);
    void explain_numerics(ValueId id);
    void explain_module_types();
    void explain_module_memory();
    void explain_module_cost();
    void explain_time(const std::vector<Index>& steps);
    void list_neighbours(ValueId id);

    void add_heading(const QString& text);
    void add(const QString& text);
    void add_links(const QString& heading, const std::vector<ValueId>& values);
    [[nodiscard]] QString step_name(Index step) const;

    const Plan* plan_;
    const Pick* pick_;
    const Readings* readings_;
    QString html_;
};

} // namespace vernier::views
