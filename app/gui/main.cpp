#include "base/error.h"
#include "base/resources.h"
#include "base/text.h"
#include "kit/dialogs.h"
#include "kit/strings.h"
#include "pages/figures.h"
#include "shell/main_window.h"

#include <QApplication>
#include <QBuffer>
#include <QCommandLineParser>
#include <QStandardPaths>
#include <QThread>

#include <QAbstractButton>
#include <QListWidget>
#include <QTabBar>
#include <cstdio>

namespace {

using namespace neartie;
using namespace neartie::ui;

constexpr int ErrorStatus = 2;

int complain(std::string_view message) {
    static_cast<void>(std::fprintf(stderr, "neartie-gui: %s\n", printable(message, true).c_str()));
    return ErrorStatus;
}

std::optional<Page> pageNamed(const QString& name) {
    const QMap<QString, Page> pages{{"start", Page::Start},     {"setup", Page::Setup}, {"run", Page::Run},
                                    {"results", Page::Results}, {"learn", Page::Learn}, {"record", Page::Record}};
    return pages.contains(name) ? std::optional(pages[name]) : std::nullopt;
}

/// Before the application exists, because the options decide whether it needs a display.
void parse(QCommandLineParser& parser, const QStringList& arguments) {
    parser.setApplicationDescription("Finds where an LLM server's answers to one request part, and what moves them.");
    parser.addPositionalArgument("file", "A study, a recording, a bundle, or saved replies.",
                                 "[STUDY|RECORDING|BUNDLE|REPLY...]");
    parser.addOptions(
        {{{"h", "help"}, "Show this help."},
         {"version", "Show the version."},
         {"demo", "Investigate the built-in lab."},
         {"run", "Start the given study at once. This runs its commands."},
         {"investigate", "Investigate the given study's first arm at once. This runs its command."},
         {"screenshot",
          "Save a picture of the window once the file has loaded or the run has ended, and exit. Needs no display.",
          "FILE.png"},
         {"figures", "Write the report's figures and captions.tsv, and exit. Needs no display.", "FOLDER"},
         {"theme", "The theme. By default it follows the desktop's.", "light|dark"},
         {"page", "The page to show once the file has loaded or the run has ended.",
          "start|setup|run|results|learn|record"},
         {"size", "The window's size in pixels.", "WxH"}});
    // Only for the manual's pictures, since it goes by names that may change.
    QCommandLineOption click("click", {}, "TEXT");
    click.setFlags(QCommandLineOption::HiddenFromHelp);
    parser.addOption(click);
    if (!parser.parse(arguments))
        throw Error(parser.errorText().toStdString() + " See --help.");
    const qsizetype files = parser.positionalArguments().size();
    if (files != 1 && (parser.isSet("run") || parser.isSet("investigate") || parser.isSet("figures")))
        throw Error("--run and --investigate need a study, and --figures a recording or a bundle.");
    if (parser.isSet("theme") && parser.value("theme") != "light" && parser.value("theme") != "dark")
        throw Error("--theme is light or dark.");
    if (parser.isSet("page") && !pageNamed(parser.value("page")))
        throw Error("--page is start, setup, run, results, learn or record.");
}

QSize windowSize(const QCommandLineParser& parser) {
    if (!parser.isSet("size"))
        return {1280, 720};
    const QStringList parts = parser.value("size").split('x');
    const QSize size(parts.value(0).toInt(), parts.value(1).toInt());
    if (parts.size() != 2 || size.isEmpty() || std::max(size.width(), size.height()) > 8192)
        throw Error("--size is a width and a height of at most 8192, such as 1280x720.");
    return size;
}

void choosePlatform(const QCommandLineParser& parser) {
    const bool offscreen = parser.isSet("screenshot") || parser.isSet("figures") || parser.isSet("help");
    if (offscreen) {
        qputenv("QT_QPA_PLATFORM", "offscreen");
        // A desktop's theme plugin would look for the display.
        qunsetenv("QT_QPA_PLATFORMTHEME");
        QApplication::setDesktopSettingsAware(false);
        qInstallMessageHandler([](QtMsgType type, const QMessageLogContext&, const QString& message) {
            if (type == QtCriticalMsg || type == QtFatalMsg)
                complain(message.toStdString());
        });
    } else if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
               qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM")) {
        throw Error("There is no display. Use --screenshot FILE.png, or the headless program, neartie.");
    }
}

/// Pages fill in from workers, and wrapped labels settle over a few passes of layout.
void settle() {
    for (int quiet = 0; quiet < 5; ++quiet) {
        QApplication::processEvents();
        if (!Worker::anyBusy())
            continue;
        quiet = 0;
        QThread::msleep(5);
    }
}

/// On the first visible button, tab or row of a list that has this text in it.
void clickOn(const QWidget& window, const QString& text) {
    for (QWidget* each : window.findChildren<QWidget*>()) {
        if (!each->isVisible())
            continue;
        if (auto* button = qobject_cast<QAbstractButton*>(each); button != nullptr && button->text().contains(text))
            return button->click();
        auto* tabs = qobject_cast<QTabBar*>(each);
        for (int tab = 0; tabs != nullptr && tab < tabs->count(); ++tab)
            if (tabs->tabText(tab).contains(text))
                return tabs->setCurrentIndex(tab);
        if (auto* list = qobject_cast<QListWidget*>(each); list != nullptr)
            if (QListWidgetItem* row = list->findItems(text, Qt::MatchContains).value(0); row != nullptr)
                return list->setCurrentItem(row);
    }
    throw Error("Nothing on the page says " + text.toStdString() + ".");
}

int takeScreenshot(MainWindow& window, bool loading, std::optional<Page> page, const QStringList& clicks,
                   const Path& file) {
    QObject::connect(&window, &MainWindow::opened, [] { QApplication::exit(0); });
    QObject::connect(&window, &MainWindow::failed,
                     [](const QString& message) { QApplication::exit(complain(message.toStdString())); });
    if (loading && QApplication::exec() != 0)
        return ErrorStatus;
    if (page && !window.visit(*page))
        throw Error("That page has nothing to show. Give a recording for the results, or --run or --demo for the run.");
    settle();
    for (const QString& text : clicks) {
        clickOn(window, text);
        settle();
    }
    QBuffer png;
    window.grab().save(&png, "PNG");
    writeFile(file, png.data().toStdString(), Overwrite::Yes);
    return 0;
}

int runProgram(int argc, char** argv) {
    QStringList arguments;
    for (const char* argument : std::span(argv, argc))
        arguments << QString::fromLocal8Bit(argument);
    QCommandLineParser parser;
    parse(parser, arguments);
    if (parser.isSet("version")) {
        std::printf("neartie-gui %s\n", std::string(version()).c_str());
        return 0;
    }
    const QSize size = windowSize(parser);
    choosePlatform(parser);
    int nameOnly = 1;
    const QApplication application(nameOnly, argv);
    if (parser.isSet("help"))
        parser.showHelp();
    QApplication::setApplicationName("neartie");
    QApplication::setApplicationDisplayName("Neartie");
    QApplication::setDesktopFileName("io.github.neartie.Neartie");
    QApplication::setWindowIcon(QIcon(":/icons/neartie.svg"));
    // A picture must not depend on how the window was last left.
    const bool remembers = !parser.isSet("screenshot") && !parser.isSet("figures");
    const Preferences preferences(
        remembers ? toPath(QStandardPaths::writableLocation(QStandardPaths::AppConfigLocation)) / "window.ini"
                  : Path());
    applyTheme(Theme::get(parser.isSet("theme") ? parser.value("theme") == "dark"
                                                : preferences.dark().value_or(preferences.desktopIsDark())));

    std::vector<Path> files;
    for (const QString& file : parser.positionalArguments())
        files.push_back(toPath(file));
    if (parser.isSet("figures")) {
        writeFigures(renderFigures(loadResults(files.front())), toPath(parser.value("figures")));
        return 0;
    }
    Dialogs dialogs;
    MainWindow window(dialogs, toPath(QStandardPaths::writableLocation(QStandardPaths::AppDataLocation)) / "recordings",
                      preferences);
    if (parser.isSet("size"))
        window.resize(size);
    window.show();
    if (!files.empty())
        window.open(files, parser.isSet("investigate") ? MainWindow::OnOpen::Investigate
                           : parser.isSet("run")       ? MainWindow::OnOpen::Run
                                                       : MainWindow::OnOpen::Show);
    else if (parser.isSet("demo"))
        window.runDemo();
    const bool loading = !files.empty() || parser.isSet("demo");
    const auto page = pageNamed(parser.value("page"));
    if (parser.isSet("screenshot"))
        return takeScreenshot(window, loading, page, parser.values("click"), toPath(parser.value("screenshot")));
    if (page && loading)
        QObject::connect(
            &window, &MainWindow::opened, &window, [&] { window.visit(*page); }, Qt::SingleShotConnection);
    else if (page)
        window.visit(*page);
    return QApplication::exec();
}

} // namespace

int main(int argc, char** argv) {
    try {
        return runProgram(argc, argv);
    } catch (const std::exception& error) {
        return complain(error.what());
    }
}
