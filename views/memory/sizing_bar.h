#pragma once

#include <QWidget>

namespace vernier::views {

class Document;

/// The options that decide a plan's size, beside its picture. All but the mode are the document's options.
class SizingBar : public QWidget {
    Q_OBJECT

public:
    explicit SizingBar(Document& document);
};

} // namespace vernier::views
