#pragma once

#include "views/document/document.h"

#include <QScrollArea>
#include <QTimer>

class QVBoxLayout;

namespace vernier::views {

/// A chat's messages, each above the replies of the base and of the tuned model. It follows them as they come, unless
/// the user has scrolled away from their end.
class Transcript : public QScrollArea {
    Q_OBJECT

public:
    explicit Transcript(const Document& document);

private:
    class TurnView;

    void show_turns();

    const Document* document_;
    QVBoxLayout* column_;
    std::vector<TurnView*> turns_;
    QTimer soon_; ///< A small model writes faster than its text can be laid out.
    bool follows_ = true;
};

} // namespace vernier::views
