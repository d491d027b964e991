#pragma once

#include "views/document/document.h"
#include "views/theme.h"

#include <QCoreApplication>

namespace vernier::views {

/// The pages, how far the work has come on each, and what to do next.
class Guide {
    Q_DECLARE_TR_FUNCTIONS(Guide)

public:
    struct Page {
        QString name; ///< As --panel takes it, and as its icon is called.
        QString title;
        bool is_on_path = false;
    };

    struct State {
        QString text;
        Verdict verdict = Verdict::None;
    };

    struct Step {
        QString text;
        std::function<void()> take; ///< Empty if it cannot be taken now.
    };

    /// The path, and then the instruments.
    [[nodiscard]] static std::vector<Page> pages();
    /// Also by the other names that --panel takes.
    [[nodiscard]] static std::optional<Page> page_named(const QString& name);
    /// Of a page on the path.
    [[nodiscard]] static State state_of(const Document& document, const QString& page);
    [[nodiscard]] static Step next_step(Document& document);
    /// Calls `show` now, and whenever a state or the next step may have changed.
    static void watch(const Document& document, QObject* page, const std::function<void()>& show);

private:
    static State data_state(const Document& document);
    static State train_state(const Document& document);
    static State evaluate_state(const Document& document);
    static Step step_after_run(Document& document);
    static Step step_before_run(Document& document);
};

} // namespace vernier::views
