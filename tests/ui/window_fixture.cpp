#include "ui/window_fixture.h"

#include <QAbstractItemModelTester>
#include <QAction>
#include <QApplication>
#include <QDropEvent>
#include <QLabel>
#include <QListWidget>
#include <QMimeData>
#include <QStackedWidget>
#include <QTabBar>
#include <QTabWidget>
#include <QTableView>

namespace neartie::test {
namespace {

/// Ends the application before static objects go, because Qt's own are among them.
class ApplicationLifetime : public testing::Environment {
public:
    void TearDown() override { delete QApplication::instance(); }
};

// NOLINTNEXTLINE(cert-err58-cpp)
const testing::Environment* const lifetime = testing::AddGlobalTestEnvironment(new ApplicationLifetime);

} // namespace

void needApplication() {
    if (QApplication::instance() != nullptr)
        return;
    static int count = 1;
    static std::string name = "ui_tests";
    static char* arguments = name.data();
    qputenv("QT_QPA_PLATFORM", "offscreen");
    qunsetenv("QT_QPA_PLATFORMTHEME");
    new QApplication(count, &arguments);
    ui::applyTheme(ui::Theme::get(false));
}

void clickRow(const QTableView* table, int row) {
    QApplication::processEvents();
    QTest::mouseClick(table->viewport(), Qt::LeftButton, {}, {4, table->rowViewportPosition(row) + 4});
}

void triggerAction(const QObject& within, const QString& text) {
    for (QAction* action : within.findChildren<QAction*>())
        if (action->text().remove('&').startsWith(text))
            return action->trigger();
    ADD_FAILURE() << "No action is called " << text.toStdString();
}

void Window::SetUp() {
    needApplication();
    window = std::make_unique<ui::MainWindow>(dialogs, folder / "recordings");
    // Every test therefore checks every model, through every reset that it causes.
    for (const QTableView* table : window->findChildren<QTableView*>())
        new QAbstractItemModelTester(table->model(), QAbstractItemModelTester::FailureReportingMode::Fatal,
                                     table->model());
    window->resize(1280, 720);
    window->show();
    ASSERT_TRUE(QTest::qWaitForWindowActive(window.get(), PatienceMs));
}

void Window::turnToPartWith(const QString& name) const {
    const auto* parts = window->findChild<QStackedWidget*>("resultsStack");
    const int other = 1 - parts->currentIndex();
    if (!parts->isVisible() || !all(name).isEmpty() || parts->widget(other)->findChild<QWidget*>(name) == nullptr)
        return;
    auto* bar = window->findChild<QTabBar*>("resultsParts");
    QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(other).center());
    QApplication::processEvents();
}

std::string Window::textOf(const QString& name) const {
    turnToPartWith(name);
    const auto labels = all<QLabel>(name);
    return labels.isEmpty() ? std::string() : labels.front()->text().toStdString();
}

void Window::openTab(const QString& title) const {
    auto* questions = one<QListWidget>("detailQuestions");
    QTabBar* bar = one<QTabWidget>("details")->tabBar();
    for (int row = 0; row < questions->count() && !bar->tabText(bar->currentIndex()).startsWith(title); ++row) {
        QTest::mouseClick(questions->viewport(), Qt::LeftButton, {},
                          questions->visualItemRect(questions->item(row)).center());
        QApplication::processEvents();
        for (int tab = 0; tab < bar->count(); ++tab)
            if (bar->tabText(tab).startsWith(title) && bar->isTabVisible(tab))
                QTest::mouseClick(bar, Qt::LeftButton, {}, bar->tabRect(tab).center());
    }
    QApplication::processEvents();
    EXPECT_TRUE(bar->tabText(bar->currentIndex()).startsWith(title)) << title.toStdString();
}

void Window::click(const QString& name) const {
    QWidget* widget = one(name);
    QApplication::processEvents();
    QTest::mouseClick(widget, Qt::LeftButton);
}

void Window::press(Qt::Key key, Qt::KeyboardModifiers modifiers) const {
    QTest::keyClick(window->windowHandle(), key, modifiers);
}

void Window::type(QWidget* field, const QString& text) {
    QTest::keyClick(field, Qt::Key_A, Qt::ControlModifier);
    QTest::keyClicks(field, text);
}

bool Window::reaches(Page page) const {
    const bool reached = eventually([&] { return window->page() == page; });
    QApplication::processEvents();
    return reached;
}

void Window::openFile(const Path& file) {
    dialogs.file = file;
    press(Qt::Key_O, Qt::ControlModifier);
}

void Window::drop(const std::vector<Path>& files) const {
    QList<QUrl> urls;
    for (const Path& file : files)
        urls << QUrl::fromLocalFile(QString::fromStdString(file));
    QMimeData data;
    data.setUrls(urls);
    QDragEnterEvent enter({50, 50}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QDropEvent release({50, 50}, Qt::CopyAction, &data, Qt::LeftButton, {});
    QApplication::sendEvent(window.get(), &enter);
    QApplication::sendEvent(window.get(), &release);
}

void Window::openStudy(const std::string& toml) {
    writeFile(folder / "study.toml", toml);
    openFile(folder / "study.toml");
    ASSERT_TRUE(reaches(Page::Setup)) << textOf("notice");
}

void Window::measure(const FakeServer& server) {
    ASSERT_NO_FATAL_FAILURE(openStudy(shortStudy(server)));
    click("run");
    ASSERT_TRUE(reaches(Page::Results)) << textOf("notice");
}

FakeOptions forksUnderLoad() {
    const auto behave = [](const FakeRequest& request, FakeReply& reply) {
        if (request.concurrent > 1) {
            reply.drift(-1e-3);
            reply.forkAt(ForkPosition);
        }
    };
    // Slow enough for copies to overlap on a busy machine.
    return {.behave = behave, .stepMs = 12};
}

std::string shortStudy(const FakeServer& server) {
    return R"(name = "short"
probes = ["repeat", "width"]
rounds = 2
widths = [1, 4]
prompts = ["Hello"]
[request]
max_tokens = 16
[[arm]]
name = "fake"
url = ")" + server.url() +
           "\"\n";
}

} // namespace neartie::test
