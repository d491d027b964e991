#pragma once

#include "engine/formats/files.h"
#include "views/plotting.h"

namespace vernier::views {

/// What every plot can do: follow the theme, show the value under the pointer, zoom and pan by mouse or keys, change to
/// a logarithmic scale, and be copied or exported. A legend that is visible stands below it, and names each series that
/// has a name and points. Its menu is on the button in its corner, and on the right button.
class Plot : public QCustomPlot {
    Q_OBJECT

public:
    explicit Plot(QWidget* parent = nullptr);

    /// Of the point that is nearest to this pixel, if one is near.
    [[nodiscard]] virtual QString describe_at(QPointF pixel) const;
    /// A row for each point of each named series.
    [[nodiscard]] virtual std::string csv() const;
    /// As PNG, SVG, PDF or CSV, by the file's extension. Atomic. Throws an Error that names the file.
    void save(const fs::path& path);
    /// Undoes the user's zooming and panning.
    virtual void show_all();

Q_SIGNALS:
    /// With the left button, and no dragging.
    void clicked(QPointF pixel);

protected:
    [[nodiscard]] QMenu& menu() const { return *menu_; }
    [[nodiscard]] bool is_moved() const { return is_moved_; }
    /// Draws the plot, whose present ranges become the ones that show_all() goes back to.
    void settle();

    void changeEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;

private:
    void move_legend_below();
    void fill_legend();
    void build_menu();
    void set_logarithmic(bool on);
    void ask_where_to_save();
    [[nodiscard]] QList<QCPAxis*> visible_axes() const;

    QMenu* menu_;
    QToolButton* menu_button_;
    std::vector<std::pair<QPointer<QCPAxis>, QCPRange>> whole_;
    QSharedPointer<QCPAxisTicker> other_ticker_; ///< That of the scale, linear or logarithmic, that was last left.
    QPointF pressed_at_;
    bool is_moved_ = false;
};

} // namespace vernier::views
