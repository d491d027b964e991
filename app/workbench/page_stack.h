#pragma once

#include <QStackedWidget>

class QDockWidget;
class QMainWindow;

namespace vernier::views {
class Document;
} // namespace vernier::views

namespace vernier::workbench {

/// Makes the pages, and shows the one that is asked for. Any of them can move into a dock, to be seen beside another,
/// and comes back when that is closed.
class PageStack : public QStackedWidget {
    Q_OBJECT

public:
    PageStack(views::Document& document, QMainWindow& docks);

    /// An unknown name changes nothing.
    void show_page(const QString& name);
    /// By +1 or -1.
    void turn(int by);
    /// The last page stays.
    void move_to_dock(const QString& name);
    [[nodiscard]] QStringList docked_names() const;
    /// Brings each back from its dock.
    void gather();

protected:
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Place {
        QString name;
        QString title;
        QWidget* page;
        QDockWidget* dock = nullptr;
    };

    [[nodiscard]] std::vector<Place>::iterator place_of(const QString& name);
    void take_back(Place& place);

    views::Document* document_;
    QMainWindow* docks_;
    std::vector<Place> places_;
};

} // namespace vernier::workbench
