#include "views/inspector.h"

#include "views/document/document.h"
#include "views/inspection.h"

#include <QEvent>
#include <QScrollBar>

namespace vernier::views {

Inspector::Inspector(Document& document) : document_(&document) {
    setObjectName("inspector");
    setAccessibleName(tr("Inspector"));
    setOpenLinks(false);
    setFrameShape(QFrame::NoFrame);
    connect(this, &QTextBrowser::anchorClicked, this, &Inspector::follow_link);
    connect(&document.focus, &Focus::changed, this, &Inspector::refresh);
    connect(&document.focus, &Focus::picked, this, [this] { verticalScrollBar()->setValue(0); });
    document.readings.watch(this, &Inspector::refresh);
}

void Inspector::refresh() {
    const int place = verticalScrollBar()->value();
    const Focus& focus = document_->focus;
    setHtml(focus.plan() && focus.pick() != Pick{} ? Inspection(focus, *document_->readings).html() : QString());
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
        document_->focus.pick_module(name);
    } else {
        document_->focus.pick_tensor(name);
    }
}

} // namespace vernier::views
