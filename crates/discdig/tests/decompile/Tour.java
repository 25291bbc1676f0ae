import java.util.Vector;

/** What the generated programs lack: classes within classes, initialisers, overloads and hiding. */
public class Tour {
    interface Shape {
        int[] SIDES = {3, 0, 4};
        String NAME = "shape";
        int area();
    }

    static class Base {
        int size = 1;
        String say() { return "base"; }
    }

    static class Derived extends Base {
        int size = 2;
        private Derived() {}
        String say() { return super.say() + ((Base) this).size + size; }
    }

    class Counter {
        private int count;
        class Tick {
            int next() { return ++count + secret++; }
        }
    }

    static final long BIG = 1L << 40;
    static float[][] grid = {{0.1f, -0.0f}, {}, {Float.NaN, 1e-7f}};
    static int calls;
    static { calls = grid.length; }

    final char letter = 'é';
    private int secret = 5;
    private String log = "";
    Vector items = new Vector();

    Tour() { this(3); }
    Tour(int start) { secret += start; }
    Tour(String log) { this.log = log; }

    private static String pick(Object value) { return "object"; }
    private static String pick(String value) { return "string"; }
    private static String pick(int value) { return "int"; }
    private static String pick(char value) { return "char"; }
    private static String pick(short value) { return "short"; }
    private static String pick(long value) { return "long"; }

    Shape square(final int side) {
        final String unit = "cm" + side;
        class Square implements Shape {
            public int area() { log += unit; return side * side + secret; }
        }
        final Shape inner = new Square();
        return new Shape() {
            int extra = side + 1;
            public int area() { return inner.area() + extra + pick(unit).length(); }
        };
    }

    synchronized int guarded(Object lock, int[] cells) {
        synchronized (lock) {
            try {
                return cells[calls++];
            } catch (ArrayIndexOutOfBoundsException e) {
                return -1;
            } finally {
                log += '.';
            }
        }
    }

    static void run() {
        Tour tour = new Tour();
        Counter.Tick tick = tour.new Counter().new Tick();
        print(tick.next() + " " + tick.next() + new Derived().say() + tour.square(4).area() + tour.log);
        print(pick((Object) "a") + pick((String) null) + pick((int) tour.log.charAt(0)) + pick('a') + pick((short) 1) + pick((long) calls));
        print(tour.guarded(tour, new int[4]) + "," + tour.guarded(tour, Shape.SIDES) + tour.log + new Tour("x").secret);
        Base base = calls > 2 ? new Derived() : new Base();
        byte small = (byte) (calls + 122);
        char letter = tour.letter;
        print(base.say() + small++ + small + letter++ + letter + (int) letter + BIG + grid[0][1] + grid[2][0] + grid[2][1]);
        print("\"\\u000a\t\0\ud800 店長" + new int[2][3][].length + (base instanceof Derived) + (grid[2][0] < 1) + !(grid[2][0] >= 1));
    }

    static void print(String text) {
        System.out.println(text + text.hashCode());
    }
}
