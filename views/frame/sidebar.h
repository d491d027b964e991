#pragma once

#include <QListWidget>

namespace vernier::views {

class Document;

/// The pages, in two groups. Those of the path each show their state.
class Sidebar : public QListWidget {
    Q_OBJECT

public:
    explicit Sidebar(Document& document);

    /// Null if there is no such page.
    [[nodiscard]] QListWidgetItem* item_of(const QString& page) const;

private:
    void show_states();

    Document* document_;
};

} // namespace vernier::views
