#include "views/model/model_cards.h"

#include "engine/core/units.h"
#include "views/qt_string.h"
#include "views/theme.h"
#include "views/words.h"

#include <QPainter>
#include <QStyledItemDelegate>

namespace vernier::views {
namespace {

constexpr int model_name_role = Qt::UserRole;
constexpr int facts_role = Qt::UserRole + 1;
constexpr int fit_role = Qt::UserRole + 2;
constexpr int fit_verdict_role = Qt::UserRole + 3;
constexpr int is_open_role = Qt::UserRole + 4;

class CardDelegate final : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& /*index*/) const override {
        const int line = option.fontMetrics.height();
        return {18 * line, 3 * line + 2 * space::wide + space::tight};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const QRect card = option.rect.adjusted(1, 1, -space::usual, -space::usual);
        const bool is_open = index.data(is_open_role).toBool();
        const bool is_near = option.state.testAnyFlags(QStyle::State_MouseOver | QStyle::State_HasFocus);
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        painter->setPen(is_open || is_near ? theme().accent : theme().line);
        painter->setBrush(is_open ? theme().tint : theme().paper);
        painter->drawRoundedRect(QRectF(card).translated(0.5, 0.5), space::usual, space::usual);
        const QRect inner = card.adjusted(space::wide - space::tight, space::usual + 1, -space::usual, -space::usual);
        const auto write = [&](int role, const QFont& font, const QColor& color, Qt::Alignment place) {
            painter->setFont(font);
            painter->setPen(color);
            painter->drawText(
                inner, static_cast<int>(place),
                painter->fontMetrics().elidedText(index.data(role).toString(), Qt::ElideMiddle, inner.width()));
        };
        write(Qt::DisplayRole, strong_font(option.font), theme().ink, Qt::AlignTop);
        write(facts_role, small_font(option.font), theme().faint, Qt::AlignVCenter);
        write(fit_role, small_font(option.font), theme().of(static_cast<Verdict>(index.data(fit_verdict_role).toInt())),
              Qt::AlignBottom);
        painter->restore();
    }
};

} // namespace

ModelCards::ModelCards(Document& document) : document_(&document) {
    setObjectName("models");
    setAccessibleName(tr("Models"));
    setProperty("role", "plain");
    setItemDelegate(new CardDelegate(this));
    setViewMode(IconMode);
    setMovement(Static);
    setResizeMode(Adjust);
    setMouseTracking(true);
    for (const auto chosen : {&QListWidget::itemClicked, &QListWidget::itemActivated}) {
        // Later, since opening makes the cards anew.
        connect(this, chosen, this, [this](const QListWidgetItem* card) {
            QMetaObject::invokeMethod(
                this,
                [this, name = card->data(model_name_role).toString()] { Q_EMIT document_->requests.open_card(name); },
                Qt::QueuedConnection);
        });
    }
    document.models.watch(this, &ModelCards::show_models);
    document.model.watch(this, &ModelCards::show_models);
}

QString ModelCards::facts_of(const ModelEntry& model) {
    QStringList facts;
    if (model.parameters > 0) {
        facts << qt(model.family) << tr("%1 parameters").arg(Words::parameters(model.parameters));
    }
    if (model.bytes > 0) {
        facts << qt(format_bytes(model.bytes));
    }
    return facts.isEmpty() ? qt(model.name) : facts.join(" · ");
}

/// Cards that stay are kept, and with them the focus and the scrolling.
void ModelCards::show_models() {
    const std::vector<ModelEntry>& models = *document_->models;
    const QStringList fits{
        {}, tr("Fits here with LoRA"), tr("Fits here in fewer bits"), tr("Too large for this machine")};
    constexpr std::array verdicts{Verdict::None, Verdict::Good, Verdict::Doubtful, Verdict::Bad};
    while (count() > std::ssize(models)) {
        delete takeItem(count() - 1);
    }
    for (int row = 0; const ModelEntry& model : models) {
        QListWidgetItem& card = row++ < count() ? *item(row - 1) : *new QListWidgetItem(this);
        const auto fit = static_cast<int>(model.fit);
        const bool is_away = model.bytes == 0 && model.parameters == 0 && !path_exists(model.name);
        card.setText(Words::short_name(model.name));
        card.setToolTip(Qt::convertFromPlainText(qt(model.name)));
        card.setData(model_name_role, qt(model.name));
        card.setData(facts_role, facts_of(model));
        card.setData(fit_role, is_away ? tr("To be downloaded from the hub") : fits.at(fit));
        card.setData(fit_verdict_role, static_cast<int>(verdicts.at(fit)));
        card.setData(is_open_role, model.name == *document_->model);
    }
}

} // namespace vernier::views
