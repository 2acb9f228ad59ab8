#pragma once

#include "base/error.h"
#include "base/text.h"
#include "hosts/local_server.h"
#include "hosts/process_tree.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <csignal>
#include <fstream>
#include <mutex>
#include <thread>

namespace neartie::test {

template <typename Condition>
bool comesTrue(Condition condition) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
    while (!condition()) {
        if (std::chrono::steady_clock::now() > deadline)
            return false;
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    return true;
}

/// Marks the processes of a test by a variable, and fails the test if one survives it.
class ServerFixture : public testing::Test {
protected:
    void TearDown() override {
        EXPECT_TRUE(descendantsOf(getpid()).empty()) << "a guardian is left";
        for (const pid_t survivor : marked()) {
            ADD_FAILURE() << "process " << survivor << " survived";
            kill(survivor, SIGKILL);
        }
    }

    static std::string puppet() { return programFolder() / "server_puppet"; }
    std::string mark() const { return "TEST_MARK=" + m_folder.path().string(); }

    /// Found without the product's own idea of a descendant.
    std::vector<pid_t> marked() const {
        std::vector<pid_t> found;
        for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
            std::ifstream environment(entry.path() / "environ");
            for (std::string variable; std::getline(environment, variable, '\0');)
                if (variable == mark())
                    found.push_back(std::stoi(entry.path().filename()));
        }
        return found;
    }

    LaunchSpec running(std::vector<std::string> command) const {
        return {.command = std::move(command),
                .env = {{"TEST_MARK", m_folder.path()}, {"PUPPET", puppet()}},
                .cwd = m_folder.path()};
    }
    LaunchSpec script(const std::string& text) const { return running({"sh", "-c", text}); }

    Server::LogSink sink() {
        return [this](std::string line) {
            const std::scoped_lock lock(m_mutex);
            m_log.push_back(std::move(line));
        };
    }
    std::vector<std::string> log() const {
        const std::scoped_lock lock(m_mutex);
        return m_log;
    }
    bool logs(const std::string& line) const {
        return comesTrue([&] { return std::ranges::count(log(), line) > 0; });
    }

    static std::string endOf(const Server& server) {
        comesTrue([&] { return server.ended().has_value(); });
        return server.ended().value_or("is still running");
    }
    std::string runToEnd(const LaunchSpec& spec) { return endOf(LocalServer(spec, sink())); }

    std::string launchError(const LaunchSpec& spec) {
        try {
            const LocalServer server(spec, sink());
        } catch (const Error& error) {
            return error.what();
        }
        return "no error";
    }

    Path put(const Path& name, std::string_view bytes) const {
        Path path = m_folder / name;
        std::filesystem::create_directories(path.parent_path());
        writeFile(path, bytes, Overwrite::Yes);
        return path;
    }
    void putProgram(const Path& name, std::string_view bytes) const {
        std::filesystem::permissions(put(name, bytes), std::filesystem::perms::owner_all);
    }

    TemporaryFolder m_folder;

private:
    mutable std::mutex m_mutex;
    std::vector<std::string> m_log;
};

} // namespace neartie::test
