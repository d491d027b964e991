#include "views/inspector.h"

#include "views/inspection.h"

#include <QEvent>
#include <QScrollBar>

namespace vernier::views {

Inspector::Inspector(Focus& focus, const Readings& readings, QWidget* parent)
    : QTextBrowser(parent), focus_(&focus), readings_(&readings) {
    setObjectName("inspector");
    setAccessibleName(tr("Inspector"));
    setOpenLinks(false);
    setFrameShape(QFrame::NoFrame);
    connect(this, &QTextBrowser::anchorClicked, this, &Inspector::follow_link);
    connect(focus_, &Focus::changed, this, &Inspector::refresh);
    connect(focus_, &Focus::picked, this, [this] { verticalScrollBar()->setValue(0); });
    refresh();
}

void Inspector::refresh() {
    const int place = verticalScrollBar()->value();
    if (focus_->plan() && focus_->pick() != Pick{}) {
        setHtml(Inspection(*focus_, *readings_).html());
    } else {
        setHtml(tr("Pick a tensor or a module in any panel, or find one with Ctrl+F. Every panel then marks it, and "
                   "this says why it has its type, its place and its cost.")
                    .toHtmlEscaped());
    }
    verticalScrollBar()->setValue(place);
}

QSize Inspector::sizeHint() const {
    return {38 * fontMetrics().averageCharWidth(), 400};
}

/// A link keeps the colour that it was made with.
void Inspector::changeEvent(QEvent* event) {
    QTextBrowser::changeEvent(event);
    if (event->type() == QEvent::PaletteChange) {
        refresh();
    }
}

void Inspector::follow_link(const QUrl& link) {
    const std::string name = link.path(QUrl::FullyDecoded).toStdString();
    if (link.scheme() == "module") {
        focus_->pick_module(name);
    } else {
        focus_->pick_tensor(name);
    }
}

} // namespace vernier::views
