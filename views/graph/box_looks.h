#pragma once

#include "views/graph/diagram.h"
#include "views/readings.h"

#include <QColor>
#include <QCoreApplication>

namespace vernier::views {

/// What a box of the graph says, and its colour.
struct BoxLook {
    QString title;
    QString figure;    ///< What its colour stands for, beside the title.
    QStringList lines; ///< Its result's type, and then one for each of its parameters.
    QColor color;
    double strength = 0; ///< Of that colour, from 0 to 1.
};

/// Words and colours for a diagram's boxes.
class BoxLooks {
    Q_DECLARE_TR_FUNCTIONS(BoxLooks)

public:
    enum class Colouring : std::uint8_t { Type, Bytes, Time, Health };

    BoxLooks(const Plan& plan, const Diagram& diagram, const Readings& readings, Colouring colouring);

    [[nodiscard]] const std::vector<BoxLook>& all() const { return all_; }
    /// What the colours mean.
    [[nodiscard]] const QString& key() const { return key_; }

private:
    [[nodiscard]] BoxLook words_of(const Diagram::Box& box) const;
    [[nodiscard]] std::vector<ValueId> values_of(const Diagram::Box& box) const;
    void colour_by_type();
    void colour_by_bytes();
    void colour_by_time();
    void colour_by_health();
    /// The largest amount gets the full colour.
    void shade(const std::vector<double>& amounts, const QColor& color);

    const Plan* plan_;
    const std::vector<Diagram::Box>* boxes_;
    const Readings* readings_;
    std::vector<BoxLook> all_;
    QString key_;
};

} // namespace vernier::views
