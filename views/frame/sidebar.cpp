#include "views/frame/sidebar.h"

#include "views/colors.h"
#include "views/frame/guide.h"

#include <QPainter>
#include <QStyledItemDelegate>

namespace vernier::views {
namespace {

constexpr int page_role = Qt::UserRole;
constexpr int verdict_role = Qt::UserRole + 1;
constexpr int state_role = Qt::AccessibleDescriptionRole;

class SidebarDelegate final : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    [[nodiscard]] QSize sizeHint(const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        return {0,
                (index.data(state_role).isValid() ? 2 : 1) * option.fontMetrics.height() + space::wide - space::tight};
    }

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override {
        const QRect area = option.rect.adjusted(space::usual, 1, -space::usual, -1);
        painter->save();
        painter->setRenderHint(QPainter::Antialiasing);
        if (index.data(page_role).isValid()) {
            paint_ground(*painter, area, option.state);
            paint_page(*painter, area.adjusted(space::usual, space::tight, -space::tight, -space::tight), option,
                       index);
        } else {
            painter->setFont(small_font(option.font));
            painter->setPen(theme().faint);
            painter->drawText(area.adjusted(space::usual, 0, 0, -2), Qt::AlignBottom, index.data().toString());
        }
        painter->restore();
    }

private:
    static void paint_ground(QPainter& painter, const QRect& area, QStyle::State state) {
        const bool is_current = state.testFlag(QStyle::State_Selected);
        if (is_current || state.testFlag(QStyle::State_MouseOver)) {
            const bool has_keys =
                state.testFlag(QStyle::State_HasFocus) && state.testFlag(QStyle::State_KeyboardFocusChange);
            painter.setPen(has_keys ? QPen(theme().accent) : QPen(Qt::NoPen));
            painter.setBrush(blend(theme().side, is_current ? theme().accent : theme().ink, is_current ? 0.18 : 0.06));
            painter.drawRoundedRect(area, 6, 6);
        }
    }

    static void paint_page(QPainter& painter, QRect area, const QStyleOptionViewItem& option,
                           const QModelIndex& index) {
        constexpr int icon = 19;
        const bool is_current = option.state.testFlag(QStyle::State_Selected);
        const auto verdict = static_cast<Verdict>(index.data(verdict_role).toInt());
        paint_icon(painter, index.data(page_role).toString(),
                   QRectF(area.left(), area.center().y() - icon / 2.0 + 1, icon, icon),
                   verdict == Verdict::None && is_current ? theme().link : theme().of(verdict));
        area.setLeft(area.left() + icon + space::usual + 2);
        const QString state = index.data(state_role).toString();
        painter.setFont(is_current ? strong_font(option.font) : option.font);
        painter.setPen(theme().ink);
        painter.drawText(area, state.isEmpty() ? Qt::AlignVCenter : Qt::AlignTop, index.data().toString());
        painter.setFont(small_font(option.font));
        painter.setPen(verdict == Verdict::Good ? theme().faint : theme().of(verdict));
        painter.drawText(area, Qt::AlignBottom, painter.fontMetrics().elidedText(state, Qt::ElideRight, area.width()));
    }
};

} // namespace

Sidebar::Sidebar(Document& document) : document_(&document) {
    setObjectName("sidebar");
    setAccessibleName(tr("Pages"));
    setItemDelegate(new SidebarDelegate(this));
    setMouseTracking(true);
    setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    setProperty("role", "plain");
    std::optional<bool> is_on_path;
    for (const Guide::Page& page : Guide::pages()) {
        if (std::exchange(is_on_path, page.is_on_path) != page.is_on_path) {
            (new QListWidgetItem(page.is_on_path ? tr("FINE-TUNE") : tr("INSTRUMENTS"), this))->setFlags({});
        }
        (new QListWidgetItem(page.title, this))->setData(page_role, page.name);
    }
    Guide::watch(document, this, [this] { show_states(); });
    connect(this, &QListWidget::currentItemChanged, this, [this](const QListWidgetItem* current) {
        if (current != nullptr && current->data(page_role) != *document_->page) {
            Q_EMIT document_->requests.page(current->data(page_role).toString());
        }
    });
}

QListWidgetItem* Sidebar::item_of(const QString& page) const {
    return item(model()->match(model()->index(0, 0), page_role, page, 1, Qt::MatchExactly).value(0).row());
}

void Sidebar::show_states() {
    setCurrentItem(item_of(*document_->page));
    for (const Guide::Page& page : Guide::pages()) {
        if (page.is_on_path) {
            const Guide::State state = Guide::state_of(*document_, page.name);
            item_of(page.name)->setData(state_role, state.text);
            item_of(page.name)->setData(verdict_role, static_cast<int>(state.verdict));
        }
    }
}

} // namespace vernier::views
