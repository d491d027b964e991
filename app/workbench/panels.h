#pragma once

#include "views/focus.h"
#include "views/readings.h"

#include <QWidget>

#include <vector>

namespace vernier::views {
class ComparePanel;
class DataPanel;
class GraphPanel;
class Inspector;
class MemoryPanel;
class NumericsPanel;
class ParityPanel;
class PolicyDocument;
class PrecisionPanel;
class PromptPanel;
class RooflinePanel;
class StartPage;
class TrainingPanel;
} // namespace vernier::views

namespace vernier::workbench {

/// The window's views, and what they share: the policy, the selection and the readings. Whoever shows the widgets owns
/// them.
struct Panels {
    struct Entry {
        QWidget* widget; ///< Its object name is the one that --panel takes.
        QString title;
    };

    explicit Panels(QObject& owner);

    /// As --panel takes them.
    [[nodiscard]] static QStringList names();
    /// In the same order, which is that of the tabs. The inspector is not among them.
    [[nodiscard]] std::vector<Entry> all() const;

    views::Readings readings;
    views::PolicyDocument* policy;
    views::Focus* focus;
    views::StartPage* start;
    views::GraphPanel* graph;
    views::MemoryPanel* memory;
    views::PrecisionPanel* precision;
    views::DataPanel* data;
    views::TrainingPanel* training;
    views::NumericsPanel* numerics;
    views::ComparePanel* compare;
    views::PromptPanel* prompt;
    views::ParityPanel* parity;
    views::RooflinePanel* roofline;
    views::Inspector* inspector;
};

} // namespace vernier::workbench
