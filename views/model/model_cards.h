#pragma once

#include "views/document/document.h"

#include <QListWidget>

namespace vernier::views {

/// The document's models, as cards. A click or Enter opens one.
class ModelCards : public QListWidget {
    Q_OBJECT

public:
    explicit ModelCards(Document& document);

private:
    void show_models();
    [[nodiscard]] static QString facts_of(const ModelEntry& model);

    Document* document_;
};

} // namespace vernier::views
