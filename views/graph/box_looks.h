#pragma once

#include "views/document/readings.h"
#include "views/graph/diagram.h"

#include <QColor>
#include <QCoreApplication>

#include <set>

namespace vernier::views {

inline constexpr QStringView trained_mark = u"● ";
inline constexpr QStringView frozen_mark = u"○ ";

/// What a box of the graph says, and its colour.
struct BoxLook {
    QString title;
    QString type;           ///< Of its result.
    QString figure;         ///< What its colour stands for.
    QStringList parameters; ///< Each begins with a mark of whether it is trained.
    QColor color;
    double strength = 0; ///< Of that colour, from 0 to 1.
};

/// Words and colours for a diagram's boxes.
class BoxLooks {
    Q_DECLARE_TR_FUNCTIONS(BoxLooks)

public:
    enum class Colouring : std::uint8_t { Kind, Type, Bytes, Time, Health };

    BoxLooks(const Plan& plan, const Diagram& diagram, const Readings& readings, Colouring colouring);

    [[nodiscard]] const std::vector<BoxLook>& all() const { return all_; }
    /// What the colours mean.
    [[nodiscard]] const QString& key() const { return key_; }

private:
    [[nodiscard]] BoxLook words_of(const Diagram::Box& box) const;
    [[nodiscard]] std::vector<ValueId> values_of(const Diagram::Box& box) const;
    void colour_by_kind();
    void colour_by_type();
    void colour_by_bytes();
    void colour_by_time();
    void colour_by_health();
    /// The largest amount gets the full colour.
    void shade(const std::vector<double>& amounts, const QColor& color);

    const Plan* plan_;
    const std::vector<Diagram::Box>* boxes_;
    const Readings* readings_;
    std::set<std::string> trained_; ///< The parameters that the optimizer updates, by name.
    std::vector<BoxLook> all_;
    QString key_;
};

} // namespace vernier::views
