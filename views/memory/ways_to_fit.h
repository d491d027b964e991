#pragma once

#include "engine/results/outlook.h"

#include <QFrame>

class QGridLayout;

namespace vernier::views {

class Document;

/// The changes with which a plan would fit, each with its memory, its cost in time, and a button that applies it.
class WaysToFit : public QFrame {
    Q_OBJECT

public:
    explicit WaysToFit(Document& document);

private:
    void show_ways();
    void add_way(const WayToFit& way, int row);
    [[nodiscard]] static QString title_of(const Suggestion& suggestion);

    Document* document_;
    QGridLayout* grid_;
};

} // namespace vernier::views
